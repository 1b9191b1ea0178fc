#include "catalog.h"

#include "support/text.h"

#include <string.h>

/* `jdks` has the hr_option_standing for each of OpenJDK 11, 21 and 25, as those JVMs answered.
 *
 * A name without a dash follows -XX:. It is a switch, unless it ends in = for a whole number, in :
 * for other text, or in * for any ending. The first name that fits counts. */
static const struct row {
    const char *jdks;
    hr_bearing bearing;
    bool launcher_only;
    const char *names;
} rows[] = {
    {"yyy", HR_BEARS_BY_RULE, false,
     "-Xmx= -Xms= MaxHeapSize= InitialHeapSize= MaxRAM= MaxDirectMemorySize= "
     "InitialRAMPercentage: MinRAMPercentage: MaxRAMPercentage: ActiveProcessorCount= "
     "ParallelGCThreads= ConcGCThreads= G1HeapRegionSize= ObjectAlignmentInBytes= "
     "UseContainerSupport UseCompressedOops AlwaysActAsServerClassMachine "
     "-Dreactor.netty.ioWorkerCount=*"},
    {"yy-", HR_BEARS_BY_RULE, false, "InitialRAMFraction= MinRAMFraction= MaxRAMFraction="},
    {"y--", HR_BEARS_BY_RULE, false, "PreferContainerQuotaForCPUCount"},
    {"yyy", HR_PICKS_COLLECTOR, false, "UseSerialGC UseParallelGC UseG1GC"},
    {"xyy", HR_PICKS_COLLECTOR, false, "UseZGC"},
    {"?yy", HR_PICKS_COLLECTOR, false, "UseShenandoahGC"},
    {"yyy", HR_BEARS_ON_PARALLEL_SPACES, false,
     "UseAdaptiveSizePolicy InitialSurvivorRatio= MinSurvivorRatio= UseNUMA "
     "UseTransparentHugePages"},
    {"yyy", HR_BEARS_ON_SURVIVORS, false, "NewRatio= SurvivorRatio="},
    {"yyy", HR_BEARS_ON_YOUNG_SIZE, false, "-Xmn= NewSize= MaxNewSize="},
    {"yyy", HR_BEARS_ON_DEFAULT_HEAP, false, "AggressiveHeap NeverActAsServerClassMachine"},
    {"yyy", HR_BEARS_ON_PAGES, false, "UseLargePages LargePageSizeInBytes="},
    {"y--", HR_BEARS_ON_COLLECTOR, false, "UseConcMarkSweepGC UseParallelOldGC"},
    {"xxx", HR_BEARS_ON_COLLECTOR, false, "UseEpsilonGC"},
    {"---", HR_BEARS_ON_NOTHING, false,
     "-d64 -d32 -Xincgc -Xbootclasspath/p:* -Xbootclasspath:* -Djava.ext.dirs=* "
     "-Djava.endorsed.dirs=*"},
    {"yy-", HR_BEARS_ON_NOTHING, false,
     "-Xnoagent -Djava.security.manager -Djava.security.manager=allow"},
    {"-yy", HR_BEARS_ON_NOTHING, false, "--enable-native-access=*"},
    {"--y", HR_BEARS_ON_NOTHING, false, "--sun-misc-unsafe-memory-access=*"},
    {"yyy", HR_BEARS_ON_NOTHING, true,
     "-server -client -noverify -showversion --show-version -version --version -XshowSettings* "
     "-Xdiag --class-path=*"},
    {"yyy", HR_BEARS_ON_NOTHING, false,
     "-D* -Xss= -Xlog -Xlog:* -Xloggc:* -verbose* -javaagent:* -agentlib:* -agentpath:* "
     "-Xrunjdwp:* -Xdebug -Xshare:* -Xverify:* -Xint -Xmixed -Xcomp -Xbatch -Xrs -Xnoclassgc "
     "-Xcheck:jni -Xbootclasspath/a:* -ea -ea:* -da -da:* -esa -dsa -enableassertions* "
     "-disableassertions* --add-opens=* --add-exports=* --add-reads=* --add-modules=* "
     "--module-path=* --patch-module=* --enable-preview --illegal-access=* StartFlightRecording* "
     "FlightRecorderOptions*"},
    {"yyy", HR_BEARS_ON_NOTHING, false,
     "AlwaysPreTouch DisableExplicitGC ExplicitGCInvokesConcurrent ExitOnOutOfMemoryError "
     "CrashOnOutOfMemoryError HeapDumpOnOutOfMemoryError HeapDumpBeforeFullGC "
     "HeapDumpAfterFullGC HeapDumpPath: OnOutOfMemoryError: OnError: ErrorFile: "
     "CreateCoredumpOnCrash OmitStackTraceInFastThrow MaxJavaStackTraceDepth= "
     "UseStringDeduplication StringDeduplicationAgeThreshold= StringTableSize= "
     "OptimizeStringConcat CompactStrings UseCompressedClassPointers CompressedClassSpaceSize= "
     "MetaspaceSize= MaxMetaspaceSize= MinMetaspaceFreeRatio= MaxMetaspaceFreeRatio= "
     "ReservedCodeCacheSize= InitialCodeCacheSize= UseCodeCacheFlushing SegmentedCodeCache "
     "ThreadStackSize= TieredCompilation TieredStopAtLevel= CICompilerCount= CompileThreshold= "
     "CompileCommand: MaxInlineLevel= MaxInlineSize= FreqInlineSize= InlineSmallCode= "
     "AutoBoxCacheMax= DoEscapeAnalysis PerMethodRecompilationCutoff= "
     "PerBytecodeRecompilationCutoff= UseAVX= UseCountedLoopSafepoints PreserveFramePointer "
     "MaxGCPauseMillis= GCPauseIntervalMillis= GCTimeRatio= GCTimeLimit= GCHeapFreeLimit= "
     "UseGCOverheadLimit AdaptiveSizePolicyWeight= MinHeapFreeRatio= MaxHeapFreeRatio= "
     "ShrinkHeapInSteps InitiatingHeapOccupancyPercent= MaxTenuringThreshold= "
     "InitialTenuringThreshold= TargetSurvivorRatio= PretenureSizeThreshold= "
     "ParallelRefProcEnabled SoftRefLRUPolicyMSPerMB= UseDynamicNumberOfGCThreads "
     "UseDynamicNumberOfCompilerThreads ClassUnloading ClassUnloadingWithConcurrentMark "
     "G1ReservePercent= G1HeapWastePercent= G1MixedGCCountTarget= "
     "G1RSetUpdatingPauseTimePercent= G1UseAdaptiveIHOP G1ConcRefinementThreads= UseTLAB "
     "ResizeTLAB TLABSize= UseCondCardMark RestrictContended UseThreadPriorities "
     "ThreadPriorityPolicy= UsePerfData PerfDisableSharedMem DisableAttachMechanism "
     "EnableDynamicAgentLoading StartAttachListener NativeMemoryTracking: FlightRecorder "
     "SharedArchiveFile: MaxFDLimit PrintFlagsFinal PrintCommandLineFlags PrintVMOptions "
     "PrintCompilation PrintGC PrintGCDetails PrintClassHistogram PrintConcurrentLocks "
     "PrintWarnings IgnoreUnrecognizedVMOptions UnlockExperimentalVMOptions "
     "UnlockDiagnosticVMOptions"},
    {"---", HR_BEARS_ON_NOTHING, false,
     "ExplicitGCInvokesConcurrentAndUnloadsClasses PrintGCDateStamps PrintGCTimeStamps "
     "PrintGCCause PrintHeapAtGC PrintTenuringDistribution PrintGCApplicationStoppedTime "
     "PrintGCApplicationConcurrentTime PrintAdaptiveSizePolicy PrintReferenceGC "
     "UseGCLogFileRotation NumberOfGCLogFiles= GCLogFileSize= UseCGroupMemoryLimitForHeap "
     "UseParNewGC UseFastAccessorMethods UnlockCommercialFeatures"},
    {"-yy", HR_BEARS_ON_NOTHING, false,
     "HeapDumpGzipLevel= ShowCodeDetailsInExceptionMessages G1PeriodicGCInterval= "
     "G1PeriodicGCInvokesConcurrent ZUncommit ZUncommitDelay= ArchiveClassesAtExit: "
     "AutoCreateSharedArchive SoftMaxHeapSize= ZGenerational"},
    {"ddd", HR_BEARS_ON_NOTHING, false,
     "LogFile: LogVMOutput UseAESCTRIntrinsics GuaranteedSafepointInterval= DebugNonSafepoints "
     "PrintNMTStatistics"},
    {"--y", HR_BEARS_ON_NOTHING, false, "UseCompactObjectHeaders AOTCache:"},
    {"y--", HR_BEARS_ON_NOTHING, false,
     "PermSize= MaxPermSize= UseBiasedLocking BiasedLockingStartupDelay= AggressiveOpts "
     "CMSClassUnloadingEnabled CMSParallelRemarkEnabled CMSInitiatingOccupancyFraction= "
     "UseCMSInitiatingOccupancyOnly CMSScavengeBeforeRemark"},
    {"yy-", HR_BEARS_ON_NOTHING, false, "ScavengeBeforeFullGC"},
    {"xxx", HR_BEARS_ON_NOTHING, false,
     "G1MixedGCLiveThresholdPercent= G1NewSizePercent= G1MaxNewSizePercent= "
     "G1OldCSetRegionThresholdPercent="},
    {"dd-", HR_BEARS_ON_NOTHING, false, "GCLockerRetryAllocationCount="},
    {"?yy", HR_BEARS_ON_NOTHING, false,
     "ShenandoahGCHeuristics: TrimNativeHeapInterval= ZCollectionInterval: "
     "ZAllocationSpikeTolerance:"},
    {"?xx", HR_BEARS_ON_NOTHING, false, "ShenandoahUncommitDelay= ShenandoahGuaranteedGCInterval="},
};

typedef struct entry {
    const struct row *row;
    char form; /* the name's last character if that is one of = : and *, or else + */
} entry;

/* The entries, and their bare names with NULL after the last. */
static GArray *entries;
static GPtrArray *names;

static void index_rows(void) {
    if (entries != NULL) {
        return;
    }
    entries = g_array_new(FALSE, FALSE, sizeof(entry));
    names = g_ptr_array_new();
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        g_autofree char **words = g_strsplit(row->names, " ", -1);
        for (char **word = words; *word != NULL; word++) {
            char *last = *word + strlen(*word) - 1;
            entry added = {row, '+'};
            if (strchr("=:*", *last) != NULL) {
                added.form = *last;
                *last = '\0';
            }
            g_array_append_val(entries, added);
            g_ptr_array_add(names, *word);
        }
    }
    g_ptr_array_add(names, NULL);
}

/* What follows -XX: and a switch's sign; any other option as it is. */
static const char *bare(const char *option) {
    if (!g_str_has_prefix(option, "-XX:")) {
        return option;
    }
    return option + 4 + (option[4] == '+' || option[4] == '-');
}

static bool is_whole_number(const char *text) {
    return hr_matches("^-?(\\d+|0x[[:xdigit:]]+)[kmgt]?\\z", text, G_REGEX_CASELESS | G_REGEX_RAW);
}

static hr_option_standing acceptance_of(const struct row *row, hr_cpu_policy jdk) {
    static const int columns[HR_CPU_POLICY_COUNT] = {
        [HR_CPU_POLICY_JDK11] = 0, [HR_CPU_POLICY_JDK21] = 1, [HR_CPU_POLICY_JDK25] = 2};
    return (hr_option_standing)row->jdks[columns[jdk]];
}

hr_option_facts hr_catalog_look_up(const char *option, hr_cpu_policy jdk) {
    index_rows();
    const char *text = bare(option);
    bool extended = text != option;
    bool is_switch = text == option + 5;
    for (unsigned i = 0; i < entries->len; i++) {
        const entry *each = &g_array_index(entries, entry, i);
        const char *name = names->pdata[i];
        if (extended == (name[0] == '-') || !g_str_has_prefix(text, name)) {
            continue;
        }
        const char *rest = text + strlen(name);
        bool ends = *rest == '\0' || (extended ? *rest == '=' : each->form == '=');
        if (ends || each->form == '*') {
            bool sound =
                each->form == '*' ||
                (each->form == '+' ? *rest == '\0' && is_switch == extended
                                   : *rest != '\0' && !is_switch &&
                                         (each->form == ':' || is_whole_number(rest + extended)));
            return (hr_option_facts){acceptance_of(each->row, jdk), each->row->bearing,
                                     each->row->launcher_only, !sound};
        }
    }
    return (hr_option_facts){HR_UNKNOWN_OPTION, HR_BEARS_ON_ANYTHING, false, false};
}

const char *hr_catalog_nearest(const char *option) {
    index_rows();
    g_autofree char *name = g_strndup(bare(option), MIN(strcspn(bare(option), "="), 64));
    const char *nearest = hr_nearest_name(name, (const char *const *)names->pdata);
    return name[0] != '-' && g_strcmp0(nearest, name) != 0 ? nearest : NULL;
}
