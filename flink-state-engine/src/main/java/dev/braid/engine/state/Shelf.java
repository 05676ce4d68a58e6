package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.types.Either;
import org.jspecify.annotations.Nullable;

/** Rows of one type in state: for each key, a sorted tree of entries. */
public final class Shelf<T> {
    /** The order of a {@linkplain Headed head}, which has no id. */
    public static final long HEAD = Long.MIN_VALUE;

    private final Forest<?> forest;
    private final Forest.Holdings holdings;
    private final Codec<T> codec;
    private final KeyAudit.OnShelf<T> audited = new KeyAudit.OnShelf<>(this);

    /**
     * Two shelves in the same trees, for a row that is always read with the others of its key: one lookup finds both,
     * and one write stores them. A key has at most one head, and the entries of its body have greater orders. Only one
     * of the two may be open for a key at a time, and the body is walked forwards only.
     */
    public record Headed<H, B>(Shelf<H> heads, Shelf<B> body) {
        static <H, B> Headed<H, B> in(Forest<Either<H, B>> forest, TypeSerializer<Either<H, B>> rows) {
            return new Headed<>(
                    new Shelf<>(
                            forest,
                            Objects.requireNonNull(forest.heads),
                            new RowCodec<>(rows).as(Either::Left, Either::left)),
                    new Shelf<>(forest, forest.body, new RowCodec<>(rows).as(Either::Right, Either::right)));
        }
    }

    Shelf(Forest<?> forest, Forest.Holdings holdings, Codec<T> codec) {
        this.forest = forest;
        this.holdings = holdings;
        this.codec = codec;
        forest.storage.audit().add(audited);
    }

    /** Tells the {@link KeyAudit} that the rows are those of the input with this label, each under its own key. */
    public Shelf<T> holdingRowsOf(String input) {
        return holdingRows(row -> new KeyAudit.InputRow(input, row));
    }

    /** As {@link #holdingRowsOf}, for a shelf with rows of several kinds. The function gives null for those of none. */
    public Shelf<T> holdingRows(Function<T, KeyAudit.@Nullable InputRow> rows) {
        audited.rows = rows;
        audited.hasInputRows = true;
        return this;
    }

    /** Tells the {@link KeyAudit} whose the entries are that many keys share under the anchors of this slot. */
    public Shelf<T> sharingSlot(int slot, Function<Cursor<T>, Key> keyOfEntry) {
        audited.sharedKeys.put(slot, keyOfEntry);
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
        forest.forEachKey(Long.MAX_VALUE, visitor);
    }

    void forSomeKeys(long limit, KeyVisitor visitor) throws Exception {
        forest.forEachKey(limit, visitor);
    }

    /** The same state with counts of its own, for bookkeeping without rows, under keys that this shelf does not use. */
    public Shelf<T> annex(String name) {
        return new Shelf<>(forest, Forest.Holdings.named(name, storage().ledger()), codec);
    }

    public Storage storage() {
        return forest.storage;
    }

    /** The entries that have a row. */
    public long rowsHeld() {
        return holdings.rows().sum();
    }

    /** The size of all entries, before the backend compresses them. */
    public long bytesHeld() {
        return holdings.bytes().sum();
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean holdsHeads() {
        return holdings == forest.heads;
    }

    Tree tree(Key key) throws IOException {
        return forest.tree(key);
    }

    Cursor<T> open(Tree tree) {
        return new Cursor<>(this, storage().cache(), tree);
    }

    /** The least order of the shelf's entries. */
    long leastOrder() {
        return forest.heads == null || holdsHeads() ? HEAD : HEAD + 1;
    }

    String name() {
        return forest.name();
    }

    void account(int group, int rowChange, int byteChange) {
        holdings.rows().add(group, rowChange);
        holdings.bytes().add(group, byteChange);
    }

    /** Called with each key of a shelf. */
    @FunctionalInterface
    public interface KeyVisitor {
        void visit(Key key) throws Exception;
    }
}
