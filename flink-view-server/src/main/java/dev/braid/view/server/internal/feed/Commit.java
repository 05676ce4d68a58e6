package dev.braid.view.server.internal.feed;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.Fields;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The end of a run of whole steps.
 *
 * @param number counts up from 1
 * @param step the last of the steps; negative if the view has had none
 * @param token random, so that a job which has gone back to a savepoint does not take an abandoned commit for its own
 */
public record Commit(long number, long step, long token) {
    public static final Commit NONE = new Commit(0, -1, 0);

    public static Commit fromJson(JsonRecord json) {
        return new Commit(Fields.number(json, "number"), Fields.number(json, "step"), Fields.number(json, "token"));
    }

    public JsonRecord toJson() {
        return Fields.record(Map.entry("number", number), Map.entry("step", step), Map.entry("token", token));
    }

    Commit next(long lastStep) {
        return new Commit(number + 1, lastStep, ThreadLocalRandom.current().nextLong());
    }
}
