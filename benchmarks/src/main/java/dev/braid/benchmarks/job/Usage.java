package dev.braid.benchmarks.job;

import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Time used, in nanoseconds: by the tasks after the source, the whole process, the JIT compiler and the clock. */
public record Usage(long taskThread, long process, long compiler, long wall) implements Serializable {
    /** The totals so far. */
    public static Usage now(List<Long> taskThreads) {
        return new Usage(
                taskThreads.stream()
                        .mapToLong(ManagementFactory.getThreadMXBean()::getThreadCpuTime)
                        .sum(),
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(),
                compilerNanos(),
                System.nanoTime());
    }

    public static long compilerNanos() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime() * 1_000_000;
    }

    public Usage since(Usage start) {
        return new Usage(
                taskThread - start.taskThread, process - start.process, compiler - start.compiler, wall - start.wall);
    }
}
