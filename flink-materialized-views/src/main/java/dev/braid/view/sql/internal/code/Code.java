package dev.braid.view.sql.internal.code;

import dev.braid.view.sql.SqlRow;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.tree.Types;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;
import org.jspecify.annotations.Nullable;

/** What generated classes extend. They have no state, so one instance serves every thread. */
public abstract class Code {
    static final Method JUNCTION =
            Types.lookupMethod(Code.class, "junction", Object.class, SqlRow.class, Object[].class);

    static final Method PART = Types.lookupMethod(Code.class, "part", Object.class, SqlRow.class, Object[].class);

    private static final int MOST_KEPT = 1_000;
    private static final Map<String, Code> COMPILED = new ConcurrentHashMap<>();

    /** Calcite's code finds the session's zone under this name. */
    protected final DataContext root =
            DataContexts.of(Map.of("timeZone", TimeZone.getTimeZone(ZoneOffset.UTC), "locale", Locale.ROOT));

    /** The value of one of the program's expressions, in Calcite's internal form. */
    public abstract @Nullable Object evaluate(int expression, SqlRow in, Object[] constants);

    /**
     * AND or OR of some of the program's expressions, tried in order until one decides.
     *
     * @param junction a {@link Junction}
     */
    public final @Nullable Object junction(Object junction, SqlRow in, Object[] constants) {
        Junction parts = (Junction) junction;
        Boolean undecided = !parts.decisive;
        for (int expression : parts.expressions) {
            Object value = evaluate(expression, in, constants);
            if (value == null) {
                undecided = null;
            } else if ((Boolean) value == parts.decisive) {
                return value;
            }
        }
        return undecided;
    }

    /** A part of an expression that has a method of its own, by the number of that. */
    public final @Nullable Object part(Object expression, SqlRow in, Object[] constants) {
        return evaluate((Integer) expression, in, constants);
    }

    /** {@code decisive} is false for AND, and true for OR. */
    @SuppressWarnings("serial") // The list is immutable.
    record Junction(boolean decisive, List<Integer> expressions) implements Serializable {}

    static Code compile(String classBody) {
        if (COMPILED.size() > MOST_KEPT) {
            COMPILED.clear();
        }
        return COMPILED.computeIfAbsent(classBody, body -> {
            ClassBodyEvaluator compiler = new ClassBodyEvaluator();
            compiler.setParentClassLoader(Code.class.getClassLoader());
            compiler.setExtendedClass(Code.class);
            try {
                compiler.cook(body);
                return (Code) compiler.getClazz().getConstructor().newInstance();
            } catch (CompileException | ReflectiveOperationException | ExceptionInInitializerError e) {
                throw new IllegalArgumentException(
                        Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
            }
        });
    }
}
