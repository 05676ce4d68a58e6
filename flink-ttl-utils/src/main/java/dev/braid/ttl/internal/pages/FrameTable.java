package dev.braid.ttl.internal.pages;

import org.jspecify.annotations.Nullable;

/**
 * The cached pages of one tree, by number. Every step down a tree looks here, and with open addressing that touches one
 * line of memory beside the frame, where a {@code HashMap} touches three.
 */
final class FrameTable {
    private static final int FEWEST_SLOTS = 4;

    private @Nullable Frame[] slots = new Frame[FEWEST_SLOTS];
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    @Nullable
    Frame get(long number) {
        return slots[slotOf(number)];
    }

    /** The frame's number must not change until it is removed. */
    void add(Frame frame) {
        if (2 * ++size > slots.length) {
            resize(2 * slots.length);
        }
        slots[slotOf(frame.number)] = frame;
    }

    void remove(Frame frame) {
        int at = slotOf(frame.number);
        slots[at] = null;
        // The rest of the run is placed again, so that no search stops short at the hole.
        for (at = after(at); slots[at] != null; at = after(at)) {
            Frame later = slots[at];
            slots[at] = null;
            slots[slotOf(later.number)] = later;
        }
        if (8 * --size < slots.length && slots.length > FEWEST_SLOTS) {
            resize(slots.length / 2);
        }
    }

    /** Where the page is, or would go. */
    private int slotOf(long number) {
        int at = (int) ((number * 0x9E3779B97F4A7C15L) >>> Integer.SIZE) & (slots.length - 1);
        for (Frame frame = slots[at]; frame != null && frame.number != number; frame = slots[at]) {
            at = after(at);
        }
        return at;
    }

    private int after(int at) {
        return (at + 1) & (slots.length - 1);
    }

    private void resize(int length) {
        @Nullable Frame[] old = slots;
        slots = new Frame[length];
        for (Frame frame : old) {
            if (frame != null) {
                slots[slotOf(frame.number)] = frame;
            }
        }
    }
}
