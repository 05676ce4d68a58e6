package dev.braid.view.server.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.types.Varints;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Store.Batch;
import dev.braid.view.server.internal.store.Store.Family;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a changelog to a view. A <i>commit</i> is the whole steps between two checkpoints, and commits are numbered
 * upwards from 1. Entries are staged on disk by commit and step, in any order of those, and later folded into the rows.
 * Both go in chunks, so a step may be larger than the heap: readers see a snapshot, which is only ever taken between
 * commits. For one thread at a time.
 */
public final class ViewWriter {
    /** What a map entry costs the heap beside its bytes. */
    private static final int OVERHEAD = 128;

    private static final byte[] ABSENT = Entry.gone("").pack();

    private record Place(long commit, long step) {}

    private final ServedView view;
    private final Shape shape;
    private final Map<Place, DataOutputSerializer> unstaged = new HashMap<>();
    private long unstagedBytes;
    private long nextBlock;
    private long applied;
    private long shownStep = -1;

    private ViewWriter(ServedView view, Shape shape) {
        this.view = view;
        this.shape = shape;
        view.declare(shape);
    }

    /** Empties the view, which is not ready, for the reason given, until a step is shown. */
    public static ViewWriter afresh(ServedView view, Shape shape, String why) throws IOException {
        view.withdraw(why);
        view.store.write(
                new Batch().deleteAll(Family.ROWS, view.keys.prefix()).deleteAll(Family.LOG, view.keys.prefix()));
        return new ViewWriter(view, shape);
    }

    /** Takes up what an earlier process left on disk, as it stood at one of its marks. */
    public static ViewWriter resumed(ServedView view, Shape shape, long mark) throws IOException {
        ViewWriter writer = new ViewWriter(view, shape);
        writer.nextBlock = mark + 1;
        writer.discard(key -> Keys.blockOf(key) > mark);
        view.store.write(new Batch().deleteRange(Family.LOG, view.keys.history(0), view.keys.history(Long.MAX_VALUE)));
        return writer;
    }

    /** What the feed last {@link #saveBookmark saved}, unless the view has been emptied since. */
    public static @Nullable String bookmark(ServedView view) throws IOException {
        byte[] saved = view.store.get(Family.LOG, null, view.keys.bookmark());
        return saved == null ? null : new String(saved, UTF_8);
    }

    public void saveBookmark(String bookmark) throws IOException {
        view.store.write(new Batch().put(Family.LOG, view.keys.bookmark(), bookmark.getBytes(UTF_8)));
    }

    /** Of two entries for one key, that of the later commit and step wins, and within a step the later call. */
    public void stage(long commit, long step, Entry entry) throws IOException {
        if (commit <= applied) {
            throw new IllegalStateException(
                    "a row of commit " + commit + " came after commit " + applied + " was shown");
        }
        Place place = new Place(commit, step);
        DataOutputSerializer block = unstaged.get(place);
        if (block == null) {
            block = new DataOutputSerializer(OVERHEAD);
            unstaged.put(place, block);
            unstagedBytes += 2 * OVERHEAD;
        }
        int before = block.length();
        Varints.writeBytes(shape.kind() == Shape.Kind.STREAM ? new byte[0] : shape.storedKey(entry.key()), block);
        Varints.writeBytes(entry.pack(), block);
        unstagedBytes += block.length() - before;
        if (unstagedBytes >= view.store.chunkBytes()) {
            flush();
        }
    }

    /** A number that parts the entries staged so far from those to come. Each is greater than the last. */
    public long mark() throws IOException {
        flush();
        return nextBlock++;
    }

    /** Forgets the entries that are staged and not yet shown. */
    public void discardStaged() throws IOException {
        unstaged.clear();
        unstagedBytes = 0;
        discard(key -> true);
    }

    private void discard(Predicate<byte[]> unwanted) throws IOException {
        staged(Long.MAX_VALUE, (key, block) -> {
            if (unwanted.test(key)) {
                view.store.write(new Batch().delete(Family.LOG, key));
            }
            return true;
        });
    }

    /** Folds in the commits up to this one, and shows the result as {@code step}, unless that is negative. */
    public void show(long commit, long step) throws IOException {
        flush();
        view.applying.lock();
        try {
            if (step < shownStep) {
                view.withdraw("its job has started again from an earlier point");
            }
            if (commit > applied) {
                Fold fold = new Fold(view.history.isWanted());
                staged(commit, fold);
                fold.finish();
                applied = commit;
            }
            shownStep = step;
            if (step >= 0) {
                view.show(shape, step);
            } else {
                view.withdraw(shape.whyNoStep());
            }
        } finally {
            view.applying.unlock();
        }
    }

    private void staged(long lastCommit, Store.Visitor visitor) throws IOException {
        view.store.scan(
                Family.LOG,
                null,
                view.keys.staged(applied + 1, 0, 0),
                view.keys.staged(lastCommit, Long.MAX_VALUE, Long.MAX_VALUE),
                visitor);
    }

    private void flush() throws IOException {
        Batch batch = new Batch();
        unstaged.forEach((place, block) -> batch.put(
                Family.LOG, view.keys.staged(place.commit(), place.step(), nextBlock), block.getCopyOfBuffer()));
        view.store.write(batch);
        nextBlock++;
        unstaged.clear();
        unstagedBytes = 0;
    }

    /** A block is deleted in the write that holds its rows, so after a crash the fold goes on where it stopped. */
    private final class Fold implements Store.Visitor {
        private final boolean keepsHistory;
        private final Batch batch = new Batch();

        /** A key that changes in many steps is written once. */
        private final Map<ByteBuffer, byte[]> rows = new HashMap<>();

        private long bytes;
        private long step = -1;

        Fold(boolean keepsHistory) {
            this.keepsHistory = keepsHistory;
        }

        @Override
        public boolean visit(byte[] stagedKey, byte[] block) throws IOException {
            if (Keys.stepOf(stagedKey) != step) {
                endStep();
                step = Keys.stepOf(stagedKey);
            }
            DataInputDeserializer in = new DataInputDeserializer(block);
            while (in.available() > 0) {
                byte[] key = view.keys.row(Varints.readBytes(in));
                change(key, Varints.readBytes(in));
            }
            batch.delete(Family.LOG, stagedKey);
            bytes += block.length + OVERHEAD;
            if (bytes >= view.store.chunkBytes()) {
                write();
            }
            return true;
        }

        private void change(byte[] key, byte[] after) throws IOException {
            byte[] before = shape.kind() == Shape.Kind.STREAM ? ABSENT : rows.put(ByteBuffer.wrap(key), after);
            if (keepsHistory) {
                if (before == null) {
                    before = view.store.get(Family.ROWS, null, key);
                }
                view.history.change(step, before == null ? ABSENT : before, after);
            }
        }

        private void endStep() throws IOException {
            if (keepsHistory && step >= 0) {
                view.history.endStep(step);
            }
        }

        @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
        private void write() throws IOException {
            rows.forEach((key, row) -> {
                if (Arrays.equals(row, ABSENT)) {
                    batch.delete(Family.ROWS, key.array());
                } else {
                    batch.put(Family.ROWS, key.array(), row);
                }
            });
            view.store.write(batch);
            rows.clear();
            bytes = 0;
        }

        void finish() throws IOException {
            endStep();
            write();
        }
    }
}
