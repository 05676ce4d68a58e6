package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.RowSerializers;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.join.EnrichedFact.Answer;
import dev.braid.join.EnrichedFact.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The type of {@link EnrichedFact}s that have been through certain tables. The stored form is the fact, and then for
 * each table a flag and either the row or the name of the {@link Miss}, which no new constant can shift.
 */
@SuppressWarnings("serial") // The lists are of serializable classes.
final class EnrichedFactType<F> extends OpaqueTypeInfo<EnrichedFact<F>> {
    private static final long serialVersionUID = 1L;

    private final List<Step> steps;

    /** The fact's type, and then each table's. */
    private final List<TypeInformation<?>> parts;

    EnrichedFactType(TypeInformation<F> fact) {
        this(List.of(), List.of(fact));
    }

    private EnrichedFactType(List<Step> steps, List<TypeInformation<?>> parts) {
        super(EnrichedFact.class, parts.toArray(TypeInformation<?>[]::new));
        this.steps = steps;
        this.parts = parts;
    }

    /** The type after one more table. */
    EnrichedFactType<F> then(Step step, TypeInformation<?> rows) {
        return new EnrichedFactType<>(appended(steps, step), appended(parts, rows));
    }

    List<Step> steps() {
        return steps;
    }

    private static <T> List<T> appended(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }

    @Override
    public TypeSerializer<EnrichedFact<F>> createSerializer(SerializerConfig config) {
        return new Serializer<>(
                steps,
                parts.stream()
                        .<TypeSerializer<?>>map(part -> RowSerializers.of(part, config))
                        .toList());
    }

    private static final class Serializer<F> extends ValueSerializer<EnrichedFact<F>> {
        private static final long serialVersionUID = 1L;

        private final List<Step> steps;
        private final List<TypeSerializer<?>> parts;

        Serializer(List<Step> steps, List<TypeSerializer<?>> parts) {
            this.steps = steps;
            this.parts = parts;
        }

        @SuppressWarnings("unchecked") // The first part is the fact's.
        private TypeSerializer<F> facts() {
            return (TypeSerializer<F>) parts.get(0);
        }

        @SuppressWarnings("unchecked") // A step's rows have its table's type.
        private TypeSerializer<Object> rowsOf(int step) {
            return (TypeSerializer<Object>) parts.get(step + 1);
        }

        @Override
        public boolean isImmutableType() {
            return parts.stream().allMatch(TypeSerializer::isImmutableType);
        }

        @Override
        public TypeSerializer<EnrichedFact<F>> duplicate() {
            return new Serializer<>(
                    steps,
                    parts.stream()
                            .<TypeSerializer<?>>map(TypeSerializer::duplicate)
                            .toList());
        }

        @Override
        public EnrichedFact<F> copy(EnrichedFact<F> from) {
            Answer[] answers = new Answer[steps.size()];
            for (int i = 0; i < answers.length; i++) {
                Object row = from.answer(i).row();
                answers[i] = row == null ? from.answer(i) : new Answer(rowsOf(i).copy(row), null);
            }
            return new EnrichedFact<>(facts().copy(from.fact()), steps, answers);
        }

        @Override
        public void serialize(EnrichedFact<F> value, DataOutputView out) throws IOException {
            facts().serialize(value.fact(), out);
            for (int i = 0; i < steps.size(); i++) {
                Miss miss = value.answer(i).miss();
                out.writeBoolean(miss == null);
                if (miss == null) {
                    rowsOf(i).serialize(value.answer(i).row(), out);
                } else {
                    out.writeUTF(miss.name());
                }
            }
        }

        @Override
        public EnrichedFact<F> deserialize(DataInputView in) throws IOException {
            F fact = facts().deserialize(in);
            Answer[] answers = new Answer[steps.size()];
            for (int i = 0; i < answers.length; i++) {
                answers[i] = in.readBoolean()
                        ? new Answer(rowsOf(i).deserialize(in), null)
                        : new Answer(null, missNamed(in.readUTF()));
            }
            return new EnrichedFact<>(fact, steps, answers);
        }

        private static Miss missNamed(String name) throws IOException {
            try {
                return Miss.valueOf(name);
            } catch (IllegalArgumentException e) {
                throw new IOException(
                        "A stored fact has the miss " + JobStoppedException.quote(name)
                                + ", which this version of Braid does not know. Restore with the version that wrote it",
                        e);
            }
        }

        @Override
        protected Object identity() {
            return List.of(steps, parts);
        }

        @Override
        public TypeSerializerSnapshot<EnrichedFact<F>> snapshotConfiguration() {
            var snapshot = new Snapshot<F>();
            snapshot.steps.addAll(steps);
            snapshot.parts.of(parts.toArray(TypeSerializer<?>[]::new));
            return snapshot;
        }
    }

    /**
     * Named in stored state: never move or rename it. It holds the steps beside their types, since two tables of one
     * type could otherwise change places unnoticed.
     */
    public static final class Snapshot<F> implements TypeSerializerSnapshot<EnrichedFact<F>> {
        private final List<Step> steps = new ArrayList<>();
        private final WrapperSnapshot<EnrichedFact<F>> parts = new WrapperSnapshot<>("enriched fact", 1) {
            @Override
            protected TypeSerializer<EnrichedFact<F>> restore(List<TypeSerializer<?>> nested) {
                return new Serializer<>(List.copyOf(steps), nested);
            }
        };

        @Override
        public int getCurrentVersion() {
            return parts.getCurrentVersion();
        }

        @Override
        public void writeSnapshot(DataOutputView out) throws IOException {
            parts.writeSnapshot(out);
            out.writeInt(steps.size());
            for (Step step : steps) {
                out.writeUTF(step.uid());
                out.writeBoolean(step.inner());
            }
        }

        @Override
        public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
            parts.readSnapshot(version, in, loader);
            for (int left = in.readInt(); left > 0; left--) {
                steps.add(new Step(in.readUTF(), in.readBoolean()));
            }
        }

        @Override
        public TypeSerializer<EnrichedFact<F>> restoreSerializer() {
            return parts.restoreSerializer();
        }

        /** Throws if the steps differ, because Flink's own message would name only two serializers. */
        @Override
        public TypeSerializerSchemaCompatibility<EnrichedFact<F>> resolveSchemaCompatibility(
                TypeSerializerSnapshot<EnrichedFact<F>> old) {
            if (!(old instanceof Snapshot<F> stored)) {
                return TypeSerializerSchemaCompatibility.incompatible();
            } else if (!canFollow(stored.steps)) {
                throw new JobStoppedException("Cannot restore a join of a multi-enrichment: the joins before it were "
                        + stored.steps + " and are now " + steps + ", so its waiting facts would have the wrong rows."
                        + " Put the old joins back in their order, and add new tables after the last. Or give each"
                        + " join from the first change on a new uid, which starts it without its table and its facts");
            }
            return parts.resolveSchemaCompatibility(stored.parts);
        }

        /** An inner join may become a left one. The reverse would let a stored miss through as a null row. */
        private boolean canFollow(List<Step> stored) {
            return stored.size() == steps.size()
                    && IntStream.range(0, steps.size())
                            .allMatch(
                                    i -> steps.get(i).uid().equals(stored.get(i).uid())
                                            && (stored.get(i).inner()
                                                    || !steps.get(i).inner()));
        }
    }
}
