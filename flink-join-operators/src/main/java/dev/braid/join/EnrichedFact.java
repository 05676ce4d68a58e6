package dev.braid.join;

import dev.braid.common.JobStoppedException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of the stream in a {@link MultiEnrichment}, called a fact, with what each table so far has given it: a row, or
 * the reason why there is none. Neither the fact nor the rows may be changed.
 *
 * @param <F> the facts
 */
public final class EnrichedFact<F> {
    private static final Answer[] NO_ANSWERS = {};

    private final F fact;
    private final List<Step> steps;
    private final Answer[] answers;

    /** One table's join, by its uid. */
    record Step(String uid, boolean inner) implements Serializable {
        @Override
        public String toString() {
            return (inner ? "inner" : "left") + " \"" + uid + "\"";
        }
    }

    /** Exactly one of the two is null. */
    record Answer(@Nullable Object row, @Nullable Miss miss) {}

    /** Takes ownership of the array, which has an answer for each step. */
    EnrichedFact(F fact, List<Step> steps, Answer[] answers) {
        this.fact = fact;
        this.steps = steps;
        this.answers = answers;
    }

    static <F> EnrichedFact<F> of(F fact) {
        return new EnrichedFact<>(fact, List.of(), NO_ANSWERS);
    }

    /** {@return the stream's row, as it came} */
    public F fact() {
        return fact;
    }

    /**
     * Returns the row that a table has given this fact.
     *
     * @param table the handle that was returned when the table was added
     * @param <V> the table's rows
     * @return the row, which is null only if the table was added with {@link MultiEnrichment#left} and has none for the
     *     fact
     * @throws IllegalArgumentException if the fact has not been through that table
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // An input has its table's type, and says if it can be null.
    public <V extends @Nullable Object> V get(MultiEnrichment.Input<V> table) {
        return (V) answerOf(table).row();
    }

    /**
     * Says why a table has given this fact no row.
     *
     * @param table the handle that was returned when the table was added
     * @return the reason, or null if there is a row
     * @throws IllegalArgumentException if the fact has not been through that table
     */
    public @Nullable Miss miss(MultiEnrichment.Input<?> table) {
        return answerOf(table).miss();
    }

    private Answer answerOf(MultiEnrichment.Input<?> table) {
        int index = table.steps.size() - 1;
        if (index < 0
                || index >= answers.length
                || !steps.get(index).uid().equals(table.steps.get(index).uid())) {
            throw new IllegalArgumentException("This fact has been through " + steps + ", and the table that was asked"
                    + " for is not among them. Read only tables that were added earlier to the same MultiEnrichment");
        }
        return answers[index];
    }

    Answer answer(int index) {
        return answers[index];
    }

    EnrichedFact<F> with(MultiEnrichment.Input<?> table, Answer answer) {
        Answer[] longer = Arrays.copyOf(answers, answers.length + 1);
        longer[answers.length] = answer;
        return new EnrichedFact<>(fact, table.steps, longer);
    }

    /** The fact alone, so that a message about it quotes what the user sent. */
    @Override
    public String toString() {
        return fact instanceof byte[] ? JobStoppedException.quote(fact) : String.valueOf(fact);
    }
}
