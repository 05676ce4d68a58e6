package dev.braid.e2e.matrix;

import java.util.List;

/** A job or a command, and the cells that it computes. */
interface Run extends AutoCloseable {
    List<Cell> cells();

    /** After a {@link #stop()} it goes on from its stored state, at another parallelism. */
    void start() throws Exception;

    void stop() throws Exception;

    /** Throws the reason if it has ended by itself. */
    void requireRunning() throws Exception;
}
