package dev.braid.flinksql.spi;

import dev.braid.flinksql.JoinReport;
import dev.braid.flinksql.internal.plan.JoinRewriter;
import dev.braid.flinksql.internal.plan.SqlSettings;
import dev.braid.flinksql.internal.plan.SqlTakeover;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.QueryOperation;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Flink's planner, and replaces the joins in what that translates. It is a proxy's handler, so a method
 * that a later Flink adds still reaches the planner.
 */
public final class BraidPlanner implements InvocationHandler, Supplier<Planner> {
    private final Planner flinks;
    private final TableConfig config;
    private final SqlTakeover takeover;
    private final JoinRewriter rewriter = new JoinRewriter(EnvironmentInformation.getVersion());
    private volatile List<JoinReport> report = List.of();

    public BraidPlanner(Planner flinks, TableConfig config, Executor executor) {
        this.flinks = flinks;
        this.config = config;
        this.takeover = new SqlTakeover(config, executor);
    }

    /** Puts a new planner before the environment's and returns it, unless this copy of Braid has already done so. */
    public static BraidPlanner installIn(TableEnvironment tables) {
        if (!(tables instanceof TableEnvironmentImpl flinks)) {
            throw new IllegalArgumentException("Braid cannot be installed in a "
                    + tables.getClass().getName() + ". Pass the object that Flink's create method returned");
        }
        Planner planner = flinks.getPlanner();
        Object handler = Proxy.isProxyClass(planner.getClass()) ? Proxy.getInvocationHandler(planner) : planner;
        if (handler instanceof BraidPlanner installed) {
            return installed;
        } else if (handler.getClass().getName().equals(BraidPlanner.class.getName())) {
            // The copy in Flink's lib folder gives way to the job's, whose classes are those that will run.
            planner = (Planner) ((Supplier<?>) handler).get();
        }
        try {
            var braid = new BraidPlanner(
                    planner, tables.getConfig(), (Executor) field("execEnv").get(tables));
            field("planner").set(tables, braid.asPlanner());
            return braid;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "Braid cannot be installed in Flink " + EnvironmentInformation.getVersion()
                            + ". Remove BraidJoins.install to run on Flink's operators",
                    e);
        }
    }

    public Planner asPlanner() {
        return (Planner) Proxy.newProxyInstance(Planner.class.getClassLoader(), new Class<?>[] {Planner.class}, this);
    }

    public List<JoinReport> report() {
        return report;
    }

    /** Flink's planner, through an interface that copies of Braid in different class loaders share. */
    @Override
    public Planner get() {
        return flinks;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The types are those of Planner's methods, which have arguments.
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Object result;
        try {
            result = method.invoke(flinks, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        return switch (method.getName()) {
            case "translate", "translatePlan" -> rewrite((List<Transformation<?>>) result, arguments[0]);
            case "explain", "explainPlan" -> result + explain(arguments[0]);
            default -> result;
        };
    }

    private List<Transformation<?>> rewrite(List<Transformation<?>> job, Object statement) {
        SqlSettings settings = SqlSettings.of(config);
        JoinRewriter.Decisions decisions = rewriter.decide(job, settings);
        report = decisions.report();
        decisions.apply();
        takeover.undo();
        if (settings.takesOver() && report.stream().anyMatch(JoinReport::isReplaced)) {
            takeover.prepare(job, statement);
        }
        return job;
    }

    /** Braid's section of an EXPLAIN. No operator is replaced, since a compiled plan keeps them for when it is run. */
    private String explain(Object statement) {
        SqlSettings settings = SqlSettings.of(config);
        List<Transformation<?>> job;
        try {
            job = statement instanceof InternalPlan plan
                    ? flinks.translatePlan(plan)
                    : flinks.translate(((List<?>) statement)
                            .stream().map(BraidPlanner::withSink).toList());
        } catch (TableException e) {
            report = List.of();
            return section("The joins cannot be listed, as the statement cannot run by itself: " + e.getMessage());
        }
        JoinRewriter.Decisions decisions = rewriter.decide(job, settings);
        report = decisions.report();
        String lines = report.stream().map(JoinReport::toString).collect(Collectors.joining("\n"));
        String refusal = decisions
                .refusal()
                .map("\nThe statement would be refused: "::concat)
                .orElse("");
        return report.isEmpty() ? "" : section(lines + refusal);
    }

    private static String section(String text) {
        return "\n== Braid ==\n" + text + "\n";
    }

    private static ModifyOperation withSink(Object operation) {
        return operation instanceof QueryOperation query
                ? new CollectModifyOperation(query)
                : (ModifyOperation) operation;
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = TableEnvironmentImpl.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
