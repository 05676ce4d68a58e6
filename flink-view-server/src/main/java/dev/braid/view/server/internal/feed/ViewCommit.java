package dev.braid.view.server.internal.feed;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.JsonFields;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The end of a run of whole steps.
 *
 * @param number counts up from 1
 * @param step the last of the steps; negative if the view has had none
 * @param token random, so that a job which has gone back to a savepoint does not take an abandoned commit for its own
 */
public record ViewCommit(long number, long step, long token) {
    public static final ViewCommit NONE = new ViewCommit(0, -1, 0);

    public static ViewCommit fromJson(JsonRecord json) {
        return new ViewCommit(
                JsonFields.number(json, "number"), JsonFields.number(json, "step"), JsonFields.number(json, "token"));
    }

    public JsonRecord toJson() {
        return JsonFields.record(Map.entry("number", number), Map.entry("step", step), Map.entry("token", token));
    }

    ViewCommit next(long lastStep) {
        return new ViewCommit(number + 1, lastStep, ThreadLocalRandom.current().nextLong());
    }
}
