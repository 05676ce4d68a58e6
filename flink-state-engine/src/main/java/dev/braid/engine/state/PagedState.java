package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.types.Either;
import org.jspecify.annotations.Nullable;

/** Rows of one type in state: for each key, a sorted tree of entries. */
public final class PagedState<T> {
    /** The order of a {@linkplain Headed head}, which has no id. */
    public static final long HEAD = Long.MIN_VALUE;

    private final PageStore<?> store;
    private final PageStore.Holdings holdings;
    private final Codec<T> codec;
    private final KeyAudit.OfPagedState<T> audited = new KeyAudit.OfPagedState<>(this);

    /**
     * Two paged states in the same trees, for a row that is always read with the others of its key: one lookup finds
     * both, and one write stores them. A key has at most one head, and the entries of its body have greater orders.
     * Only one of the two may be open for a key at a time, and the body is walked forwards only.
     */
    public record Headed<H, B>(PagedState<H> heads, PagedState<B> body) {
        static <H, B> Headed<H, B> in(PageStore<Either<H, B>> store, TypeSerializer<Either<H, B>> rows) {
            return new Headed<>(
                    new PagedState<>(
                            store,
                            Objects.requireNonNull(store.heads),
                            new RowCodec<>(rows).as(Either::Left, Either::left)),
                    new PagedState<>(store, store.body, new RowCodec<>(rows).as(Either::Right, Either::right)));
        }
    }

    PagedState(PageStore<?> store, PageStore.Holdings holdings, Codec<T> codec) {
        this.store = store;
        this.holdings = holdings;
        this.codec = codec;
        store.storage.audit().add(audited);
    }

    /** Tells the {@link KeyAudit} that the rows are those of the input with this label, each under its own key. */
    public PagedState<T> holdingRowsOf(String input) {
        return holdingRows(row -> new KeyAudit.InputRow(input, row));
    }

    /**
     * As {@link #holdingRowsOf}, for a paged state with rows of several kinds. The function gives null for those of
     * none.
     */
    public PagedState<T> holdingRows(Function<T, KeyAudit.@Nullable InputRow> rows) {
        audited.rows = rows;
        audited.hasInputRows = true;
        return this;
    }

    /** Tells the {@link KeyAudit} whose the entries are that many keys share under the anchors of this slot. */
    public PagedState<T> sharingSlot(int slot, Function<Cursor<T>, Key> keyOfEntry) {
        audited.sharedKeys.put(slot, keyOfEntry);
        return this;
    }

    /** Tells the {@link KeyAudit} how to find the keys that have trees, which spares a restore a scan of all pages. */
    public PagedState<T> listingKeysBy(KeyLister lister) {
        audited.keys = lister;
        return this;
    }

    /** For rows that may never be read again: their pages are copied to the spill only while some are read back. */
    public PagedState<T> spillingOnDemand() {
        store.credit = new SpillCredit();
        return this;
    }

    public Cursor<T> open(Key key) throws IOException {
        return open(tree(key));
    }

    /** The result is valid until the next call. */
    public RowBytes encode(T row) throws IOException {
        return codec.encode(row);
    }

    public T decode(RowBytes row) throws IOException {
        return codec.decode(row);
    }

    /** Visits every user's key. It scans the whole state, so it is for a restore, not for a running job. */
    public void forEachKey(KeyVisitor visitor) throws Exception {
        store.forEachKey(Long.MAX_VALUE, visitor);
    }

    void forSomeKeys(long limit, KeyVisitor visitor) throws Exception {
        store.forEachKey(limit, visitor);
    }

    /**
     * The same state with counts of its own, for bookkeeping without rows, under keys that this paged state does not
     * use.
     */
    public PagedState<T> withOwnCounts(String name) {
        return new PagedState<>(store, PageStore.Holdings.named(name, storage().counters()), codec)
                .listingKeysBy(KeyLister.NONE);
    }

    /** Another state with the same serializer, so that a row's bytes may go from either to the other. */
    public PagedState<T> sibling(String name) throws Exception {
        PageStore<?> sibling = store.sibling(name);
        return new PagedState<>(sibling, sibling.body, codec);
    }

    public Storage storage() {
        return store.storage;
    }

    /** The entries that have a row. */
    public long rowsHeld() {
        return holdings.rows().sum();
    }

    /** The size of all entries, before the backend compresses them. */
    public long bytesHeld() {
        return holdings.bytes().sum();
    }

    /** Whether the key group has any entry. */
    public boolean holdsAny(int group) {
        return holdings.bytes().get(group) != 0;
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean holdsHeads() {
        return holdings == store.heads;
    }

    Tree tree(Key key) throws IOException {
        return store.tree(key);
    }

    Cursor<T> open(Tree tree) {
        return new Cursor<>(this, storage().cache(), tree);
    }

    /** The least order of the paged state's entries. */
    long leastOrder() {
        return store.heads == null || holdsHeads() ? HEAD : HEAD + 1;
    }

    String name() {
        return store.name();
    }

    void account(int group, int rowChange, int byteChange) {
        holdings.rows().add(group, rowChange);
        holdings.bytes().add(group, byteChange);
    }

    /** Shows about so many of the users' keys that have a tree, or all if the limit is {@code Long.MAX_VALUE}. */
    @FunctionalInterface
    public interface KeyLister {
        KeyLister NONE = (limit, visitor) -> {};

        void list(long limit, KeyVisitor visitor) throws Exception;
    }

    /** Called with each key of a paged state. */
    @FunctionalInterface
    public interface KeyVisitor {
        void visit(Key key) throws Exception;
    }
}
