package dev.braid.view.server.internal.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.types.Varints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** The deltas of steps that have not closed: on the heap up to a bound, and beyond it in blocks of keyed state. */
final class UnfinishedSteps {
    private static final int HEAP_BYTES = 4 << 20;

    interface Deltas {
        void accept(Delta delta) throws Exception;
    }

    private static final class Step {
        final DataOutputSerializer onHeap = new DataOutputSerializer(64);
        long blocks;
    }

    private final Blobs blocks;
    private final NavigableMap<Long, Step> steps = new TreeMap<>();
    private long heapBytes;

    /** The index is what {@link #spill} returned. */
    UnfinishedSteps(Blobs blocks, long[] index) {
        this.blocks = blocks;
        for (int i = 0; i < index.length; i += 2) {
            Step step = new Step();
            step.blocks = index[i + 1];
            steps.put(index[i], step);
        }
    }

    void add(long step, Delta delta) throws IOException {
        DataOutputSerializer out = steps.computeIfAbsent(step, unused -> new Step()).onHeap;
        int before = out.length();
        Varints.writeBytes(delta.key().getBytes(UTF_8), out);
        Varints.writeBytes(delta.row().getBytes(UTF_8), out);
        Varints.write(Varints.zigzag(delta.weight()), out);
        heapBytes += out.length() - before;
        if (heapBytes > HEAP_BYTES) {
            spill();
        }
    }

    /** Moves everything to state, and returns each open step followed by its count of blocks. */
    List<Long> spill() throws IOException {
        List<Long> index = new ArrayList<>();
        for (Map.Entry<Long, Step> open : steps.entrySet()) {
            Step step = open.getValue();
            if (step.onHeap.length() > 0) {
                blocks.put(open.getKey() + "/" + step.blocks, step.onHeap.getCopyOfBuffer());
                Step emptied = new Step();
                emptied.blocks = step.blocks + 1;
                open.setValue(emptied);
            }
            index.add(open.getKey());
            index.add(open.getValue().blocks);
        }
        heapBytes = 0;
        return index;
    }

    /** The earliest open step, if it is no later than this. */
    @Nullable
    Long firstThrough(long last) {
        return steps.isEmpty() || steps.firstKey() > last ? null : steps.firstKey();
    }

    void read(long number, Deltas deltas) throws Exception {
        Step step = Objects.requireNonNull(steps.get(number));
        for (long block = 0; block < step.blocks; block++) {
            read(new DataInputDeserializer(Objects.requireNonNull(blocks.get(number + "/" + block))), deltas);
        }
        read(new DataInputDeserializer(step.onHeap.getSharedBuffer(), 0, step.onHeap.length()), deltas);
    }

    void remove(long number) {
        Step step = Objects.requireNonNull(steps.remove(number));
        heapBytes -= step.onHeap.length();
        for (long block = 0; block < step.blocks; block++) {
            blocks.remove(number + "/" + block);
        }
    }

    private static void read(DataInputDeserializer in, Deltas deltas) throws Exception {
        while (in.available() > 0) {
            String key = new String(Varints.readBytes(in), UTF_8);
            String row = new String(Varints.readBytes(in), UTF_8);
            deltas.accept(new Delta(key, row, Varints.unzigzag(Varints.read(in))));
        }
    }
}
