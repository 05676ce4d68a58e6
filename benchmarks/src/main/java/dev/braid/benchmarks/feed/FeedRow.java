package dev.braid.benchmarks.feed;

/** A row of either input. A POJO with public fields, the form that Flink serializes fastest. */
public final class FeedRow {
    public boolean isLeft;
    public long id;
    public long joinKey;
    public long millis;
    public String payload = "";

    public FeedRow() {}

    FeedRow(boolean isLeft, long id, long joinKey, long millis, String payload) {
        this.isLeft = isLeft;
        this.id = id;
        this.joinKey = joinKey;
        this.millis = millis;
        this.payload = payload;
    }
}
