/* A user's suite does not lie beside the Java twins, so it is told where they are. */
const char *hr_peers_folder = HR_PEERS_FOLDER;
