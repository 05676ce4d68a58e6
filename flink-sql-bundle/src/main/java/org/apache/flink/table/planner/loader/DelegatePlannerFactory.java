package org.apache.flink.table.planner.loader;

import dev.braid.flinksql.spi.BraidPlanner;
import java.util.Locale;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.delegation.ParserFactory;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Gives every table environment of a Flink installation a planner that uses Braid's joins. Flink accepts only one
 * planner factory, so this one has the name of that in flink-table-planner-loader, and is loaded in its place when it
 * comes first on the class path. That jar's service file names it.
 *
 * <p>Before Flink 2.2, {@code PlannerModule} lies in the loader's jar and is not public. It has the same package and
 * class loader as this class, so SQL runs there too, and {@link BraidPlanner} leaves its joins to Flink.
 */
public final class DelegatePlannerFactory implements PlannerFactory {
    private final PlannerFactory flinks = PlannerModule.getInstance().loadPlannerFactory();

    @Override
    public Planner create(Context context) {
        SqlDialect dialect = context.getTableConfig().getSqlDialect();
        if (dialect != SqlDialect.DEFAULT) {
            addParserOf(dialect);
        }
        return new BraidPlanner(flinks.create(context), context.getTableConfig(), context.getExecutor()).asPlanner();
    }

    @Override
    public String factoryIdentifier() {
        return flinks.factoryIdentifier();
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return flinks.requiredOptions();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return flinks.optionalOptions();
    }

    /** A dialect's parser uses Calcite, which only the planner's class loader has. That ignores a jar that it has. */
    private static void addParserOf(SqlDialect dialect) {
        Class<?> parser = FactoryUtil.discoverFactory(
                        PlannerFactory.class.getClassLoader(),
                        ParserFactory.class,
                        dialect.name().toLowerCase(Locale.ROOT))
                .getClass();
        PlannerModule.getInstance()
                .addUrlToClassLoader(
                        parser.getProtectionDomain().getCodeSource().getLocation());
    }
}
