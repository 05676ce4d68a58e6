package dev.braid.view.server;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.store.KeyRange;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Version;

/** What a view shows, for tests beneath HTTP. */
public final class Shown {
    private Shown() {}

    /** The step and each row's column {@code n}, as in {@code 10: 50 50}, or else why the view is not ready. */
    public static String by(ServedView view) throws Exception {
        try (Version version = view.await(0, 0)) {
            StringBuilder shown = new StringBuilder(version.step() + ":");
            version.read(KeyRange.ALL, (row, copies) -> {
                shown.append(' ').append(JsonRecord.parse(row).text("n"));
                return true;
            });
            return shown.toString();
        } catch (Refusal refusal) {
            return refusal.getMessage();
        }
    }
}
