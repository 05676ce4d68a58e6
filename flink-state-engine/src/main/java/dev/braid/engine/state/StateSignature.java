package dev.braid.engine.state;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.types.Formats;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;

/**
 * What an operator's state means. All three parts are stored and compared on restore, so their wording is fixed.
 *
 * @param operator the kind of operator, such as "interval join"
 * @param format the number of the way in which that kind uses its paged states and counters
 * @param fixedSettings the settings under which the same state would mean something else
 */
public record StateSignature(String operator, int format, String fixedSettings) implements Serializable {
    void requireCanRestore(StateSignature stored) {
        if (!operator.equals(stored.operator) || !fixedSettings.equals(stored.fixedSettings)) {
            throw new JobStoppedException("Cannot restore the state of " + stored.describe() + " into " + describe()
                    + ": the results would be wrong. Put the old settings back, or give the operator a new uid to"
                    + " start it empty");
        }
        try {
            Formats.requireKnown(operator, stored.format, format);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private String describe() {
        return "\"" + operator + (fixedSettings.isEmpty() ? "" : " (" + fixedSettings + ")") + "\"";
    }
}
