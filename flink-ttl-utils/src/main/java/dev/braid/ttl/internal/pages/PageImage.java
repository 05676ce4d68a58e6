package dev.braid.ttl.internal.pages;

import dev.braid.ttl.internal.types.Varints;

/**
 * A page with the header that is stored in front of it. All of it is varints: level, entries, accounted bytes and the
 * three figures of a root, which are zero elsewhere; then for each entry its order as a difference from the one before,
 * its length, and its bytes.
 *
 * @param accountedBytes what the ledger counts for this page; a migration changes the page but not the ledger
 */
record PageImage(Page page, int accountedBytes, long size, long counter, long tag) {
    private static final int HEADER_FIELDS = 6;

    byte[] encode() {
        long[] header = {page.level, page.count(), accountedBytes, size, counter, Varints.zigzag(tag)};
        byte[] bytes = new byte[encodedSize(header)];
        int at = 0;
        for (long field : header) {
            at = Varints.write(field, bytes, at);
        }
        long previous = 0;
        for (int i = 0; i < page.count(); i++) {
            at = Varints.write(Varints.zigzag(page.order(i) - previous), bytes, at);
            at = page.copyEntry(i, bytes, Varints.write(page.length(i), bytes, at));
            previous = page.order(i);
        }
        return bytes;
    }

    private int encodedSize(long[] header) {
        int total = page.liveBytes();
        for (long field : header) {
            total += Varints.size(field);
        }
        long previous = 0;
        for (int i = 0; i < page.count(); i++) {
            total += Varints.size(Varints.zigzag(page.order(i) - previous)) + Varints.size(page.length(i));
            previous = page.order(i);
        }
        return total;
    }

    static PageImage decode(byte[] bytes) {
        long[] header = new long[HEADER_FIELDS];
        int at = 0;
        for (int i = 0; i < HEADER_FIELDS; i++) {
            header[i] = Varints.read(bytes, at);
            at += Varints.size(header[i]);
        }
        Page page = new Page((int) header[0], (int) header[1], bytes);
        long order = 0;
        while (at < bytes.length) {
            long step = Varints.read(bytes, at);
            at += Varints.size(step);
            int length = (int) Varints.read(bytes, at);
            at += Varints.size(length);
            order += Varints.unzigzag(step);
            page.adopt(order, at, length);
            at += length;
        }
        page.rerank();
        return new PageImage(page, (int) header[2], header[3], header[4], Varints.unzigzag(header[5]));
    }
}
