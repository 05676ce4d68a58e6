package dev.braid.engine.state;

import dev.braid.engine.types.Varints;

/**
 * A page's bytes in the {@link Spill}, which are used where they lie: its level and its number of entries, then for
 * each its order as a difference from the one before, its length and its bytes. They never outlive the task.
 */
final class PageCopy {
    private PageCopy() {}

    static byte[] of(Page page) {
        int size = Varints.size(page.level) + Varints.size(page.count()) + page.liveBytes();
        for (int i = 0; i < page.count(); i++) {
            size += Varints.size(step(page, i)) + Varints.size(page.length(i));
        }
        byte[] bytes = new byte[size];
        int at = Varints.write(page.count(), bytes, Varints.write(page.level, bytes, 0));
        for (int i = 0; i < page.count(); i++) {
            at = Varints.write(step(page, i), bytes, at);
            at = page.copyEntry(i, bytes, Varints.write(page.length(i), bytes, at));
        }
        return bytes;
    }

    /** The page takes the array over. More may follow the copy in it. */
    static Page open(byte[] bytes) {
        int at = Varints.skip(bytes, 0);
        int count = (int) Varints.read(bytes, at);
        at = Varints.skip(bytes, at);
        Page page = new Page((int) Varints.read(bytes, 0), count, bytes);
        for (long order = 0; page.count() < count; ) {
            long step = Varints.read(bytes, at);
            at += Varints.size(step);
            int length = (int) Varints.read(bytes, at);
            at += Varints.size(length);
            order += step;
            page.adopt(order, at, length);
            at += length;
        }
        page.rerank();
        return page;
    }

    private static long step(Page page, int index) {
        return page.order(index) - (index == 0 ? 0 : page.order(index - 1));
    }
}
