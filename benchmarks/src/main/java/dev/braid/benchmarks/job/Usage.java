package dev.braid.benchmarks.job;

import java.io.Serializable;
import java.lang.management.ManagementFactory;

/** Time used, in nanoseconds: by the join's task thread, the whole process, the JIT compiler and the clock. */
public record Usage(long taskThread, long process, long compiler, long wall) implements Serializable {
    /** The totals so far. Called on the join's task thread. */
    static Usage now() {
        return new Usage(
                ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime(),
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
