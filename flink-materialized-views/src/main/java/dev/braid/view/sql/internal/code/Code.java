package dev.braid.view.sql.internal.code;

import dev.braid.view.sql.SqlRow;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;
import org.jspecify.annotations.Nullable;

/** What generated classes extend. They have no state, so one instance serves every thread. */
public abstract class Code {
    private static final int MOST_KEPT = 1_000;
    private static final Map<String, Code> COMPILED = new ConcurrentHashMap<>();

    /** Calcite's code finds the session's zone under this name. */
    protected final DataContext root =
            DataContexts.of(Map.of("timeZone", TimeZone.getTimeZone(ZoneOffset.UTC), "locale", Locale.ROOT));

    /** The value of one of the program's expressions, in Calcite's internal form. */
    public abstract @Nullable Object evaluate(int expression, SqlRow in, Object[] constants);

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
