hr_add_suite(buffers SOURCES cleaner_lag.c cycle.c fragmentation.c handoff.c leak.c mixed.c retain.c
             socket.c)
