package dev.braid.engine.keys;

import dev.braid.common.JobStoppedException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Keys whose parts have an order. Each is copied only if one of its parts is not canonical. */
@SuppressWarnings({"ReferenceEquality", "serial"}) // A canonical part comes back as it is. The lists are immutable.
final class Composites {
    private Composites() {}

    record OfTuple(List<KeyPart> fields) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i).isOrHasNull(((Tuple) value).getField(i))) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public Object canonical(Object value) throws Exception {
            Tuple tuple = (Tuple) value;
            if (tuple.getArity() != fields.size()) {
                throw KeyCodec.wrongClass(value, Tuple.getTupleClass(fields.size()));
            }
            for (int i = 0; i < fields.size(); i++) {
                Object field = tuple.getField(i);
                Object canonical = fields.get(i).canonicalOrNull(field);
                if (canonical != field) {
                    tuple = tuple == value ? tuple.copy() : tuple;
                    tuple.setField(canonical, i);
                }
            }
            return tuple;
        }
    }

    /** A row's kind is written with it, and a key that was projected from a change has the kind of that change. */
    record OfRow(List<KeyPart> fields, List<String> names, boolean ignoresKind) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i).isOrHasNull(fieldOf((Row) value, i))) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public Object canonical(Object value) throws Exception {
            Row row = (Row) value;
            if (row.getArity() > fields.size()) {
                throw new JobStoppedException("A key is a Row of " + row.getArity() + " fields, and its type has "
                        + fields.size() + ". Have the selector return the fields that the type states");
            }
            Row canonical = ignoresKind && row.getKind() != RowKind.INSERT ? copyOf(row) : row;
            for (int i = 0; i < fields.size(); i++) {
                Object field = fieldOf(row, i);
                Object part = fields.get(i).canonicalOrNull(field);
                if (part != field) {
                    canonical = canonical == row ? copyOf(row) : canonical;
                    canonical.setField(i, part);
                }
            }
            return canonical;
        }

        private Row copyOf(Row row) {
            Row copy = new Row(ignoresKind ? RowKind.INSERT : row.getKind(), fields.size());
            for (int i = 0; i < fields.size(); i++) {
                copy.setField(i, fieldOf(row, i));
            }
            return copy;
        }

        private @Nullable Object fieldOf(Row row, int position) {
            return row.getFieldNames(false) == null ? row.getField(position) : row.getField(names.get(position));
        }
    }

    record OfEither(KeyPart left, KeyPart right) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            Either<?, ?> either = (Either<?, ?>) value;
            return either.isLeft() ? left.hasNull(either.left()) : right.hasNull(either.right());
        }

        @Override
        public Object canonical(Object value) throws Exception {
            Either<?, ?> either = (Either<?, ?>) value;
            return either.isLeft()
                    ? Either.Left(left.canonical(either.left()))
                    : Either.Right(right.canonical(either.right()));
        }
    }

    record OfList(KeyPart element) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            return anyNull(element, (List<?>) value);
        }

        @Override
        public Object canonical(Object value) throws Exception {
            List<@Nullable Object> copy = new ArrayList<>();
            boolean same = true;
            for (Object each : (List<?>) value) {
                Object canonical = element.canonicalOrNull(each);
                copy.add(canonical);
                same &= canonical == each;
            }
            return same ? value : copy;
        }
    }

    record OfArray(KeyPart element) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            return value instanceof Object[] elements && anyNull(element, Arrays.asList(elements));
        }

        @Override
        public Object canonical(Object value) throws Exception {
            int length = Array.getLength(value);
            Object copy = Array.newInstance(value.getClass().getComponentType(), length);
            boolean same = true;
            for (int i = 0; i < length; i++) {
                Object each = Array.get(value, i);
                Object canonical = element.canonicalOrNull(each);
                Array.set(copy, i, canonical);
                same &= canonical == each;
            }
            return same ? value : copy;
        }
    }

    static boolean anyNull(KeyPart part, Collection<?> values) throws Exception {
        for (Object value : values) {
            if (part.isOrHasNull(value)) {
                return true;
            }
        }
        return false;
    }
}
