package dev.braid.examples;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.braid.common.PublicApi;
import dev.braid.engine.ModuleApi;
import dev.braid.join.KeyedJoinFunction;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The layers, over flink-sql-joins and every module that the examples jar is built from. */
class ArchitectureTest {
    private static final JavaClasses BRAID = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.braid");

    /** Each module, and the ones that it stands on directly. */
    private static final Map<String, List<String>> MODULES = Map.ofEntries(
            Map.entry("flink-state-engine", List.of()),
            Map.entry("flink-ttl-utils", List.of("flink-state-engine")),
            Map.entry("flink-changelog-table", List.of("flink-ttl-utils")),
            Map.entry("flink-join-operators", List.of("flink-changelog-table")),
            Map.entry("flink-sql-joins", List.of("flink-join-operators")),
            Map.entry("flink-state-reader", List.of("flink-changelog-table")),
            Map.entry("flink-changelog-connectors", List.of("flink-changelog-table")),
            Map.entry("flink-schema-registry", List.of("flink-changelog-connectors")),
            Map.entry("flink-zsets", List.of("flink-join-operators")),
            Map.entry("flink-view-server", List.of("flink-zsets", "flink-changelog-connectors")),
            Map.entry("flink-materialized-views", List.of("flink-view-server")),
            Map.entry("braid-cli", List.of("flink-materialized-views", "flink-schema-registry", "flink-state-reader")),
            Map.entry("examples-jobs", List.of("braid-cli")));

    private static final Pattern MODULE = Pattern.compile(".*/(" + String.join("|", MODULES.keySet()) + ")/.*");

    @Test
    void seesEveryModule() {
        assertThat(BRAID.stream().map(ArchitectureTest::moduleOf).distinct())
                .containsExactlyInAnyOrderElementsOf(MODULES.keySet());
    }

    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        assertThat(uses((user, used) -> !standsOn(moduleOf(user), moduleOf(used))))
                .isEmpty();
    }

    @Test
    void noModuleUsesAnothersInternalPackages() {
        assertThat(uses((user, used) -> !moduleOf(user).equals(moduleOf(used))
                        && used.getPackageName().contains(".internal")))
                .isEmpty();
    }

    @Test
    void theCommandAndTheTemplatesUseOnlyPublicApi() {
        assertThat(uses((user, used) -> !isLibrary(user) && isLibrary(used) && !isPublicApi(used)))
                .isEmpty();
    }

    @Test
    void braidsOwnJoinsAreFunctionsOnPublicApi() {
        String functions = "dev.braid.join.internal.functions";

        assertThat(BRAID.get(KeyedJoinFunction.class).getSubclasses())
                .filteredOn(each -> each.getPackageName().equals(functions))
                .map(JavaClass::getSimpleName)
                .containsExactlyInAnyOrder(
                        "BoundedJoinFunction",
                        "UnboundedJoinFunction",
                        "TemporalJoinFunction",
                        "LookupJoinFunction",
                        "PickJoinFunction",
                        "BusinessTimeJoinFunction");
        assertThat(uses((user, used) -> user.getPackageName().equals(functions)
                        && !used.getPackageName().equals(functions)
                        && !isPublicApi(used)))
                .isEmpty();
    }

    @Test
    void aLibrarysPackageIsForUsersForModulesOrInternal() {
        BRAID.stream()
                .filter(ArchitectureTest::isLibrary)
                .map(JavaClass::getPackage)
                .distinct()
                .forEach(each -> {
                    boolean internal = each.getName().contains(".internal");
                    boolean forModules = each.getName().matches("dev\\.braid\\.engine.*|.*\\.spi");
                    assertThat(each.isAnnotatedWith(ModuleApi.class))
                            .as(each.getName())
                            .isEqualTo(forModules);
                    assertThat(each.isAnnotatedWith(PublicApi.class))
                            .as(each.getName())
                            .isEqualTo(!internal && !forModules);
                });
    }

    /** A class that only keeps a snapshot's stored name is let off. */
    @Test
    void noTwoClassesShareAName() {
        assertThat(BRAID.stream()
                        .filter(each ->
                                each.isTopLevelClass() && !each.getSimpleName().equals("package-info"))
                        .filter(each -> !keepsAStoredName(each))
                        .map(JavaClass::getSimpleName))
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"types, types", "keys, keys types", "state, state memory keys types", "index, index state keys types"})
    void aLayerOfTheEngineUsesOnlyThoseBelowIt(String layer, String allowed) {
        String engine = "dev.braid.engine.";

        assertThat(uses((user, used) -> user.getPackageName().equals(engine + layer)
                        && used.getPackageName().startsWith(engine)
                        && !List.of(allowed.split(" "))
                                .contains(used.getPackageName().substring(engine.length()))))
                .isEmpty();
    }

    @Test
    void aJobThatOnlyJoinsOrKeepsZSetsNeedsNothingButFlink() {
        noClasses()
                .that(DescribedPredicate.describe(
                        "are below the Z-sets", each -> standsOn("flink-zsets", moduleOf(each))))
                .should()
                .dependOnClassesThat(DescribedPredicate.not(resideInAnyPackage(
                                "dev.braid..", "java..", "org.apache.flink..", "org.jspecify..", "org.slf4j..", ""))
                        .or(resideInAnyPackage("org.apache.flink.table..", "org.apache.flink.connector..")))
                .check(BRAID);
    }

    /** Any release of Flink may change these classes. The command is let off: it starts and watches a cluster. */
    @Test
    void publicApiDoesNotTouchFlinksRuntime() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.braid..internal..", "dev.braid..spi", "dev.braid.engine..", "dev.braid.cli..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.flink.runtime..", "org.apache.flink.streaming..")
                        .and(CanBeAnnotated.Predicates.annotatedWith(Internal.class)))
                .check(BRAID);
    }

    /** The uses of one of Braid's classes by another that meet the condition. */
    private static List<String> uses(BiPredicate<JavaClass, JavaClass> condition) {
        return BRAID.stream()
                .flatMap(user -> user.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith("dev.braid"))
                .filter(use -> condition.test(
                        use.getOriginClass(), use.getTargetClass().getBaseComponentType()))
                .map(Dependency::getDescription)
                .toList();
    }

    private static String moduleOf(JavaClass type) {
        return MODULE.matcher(type.getSource().orElseThrow().getUri().toString())
                .replaceFirst("$1");
    }

    private static boolean standsOn(String module, String other) {
        return module.equals(other) || MODULES.get(module).stream().anyMatch(below -> standsOn(below, other));
    }

    private static boolean isLibrary(JavaClass type) {
        return moduleOf(type).startsWith("flink-");
    }

    private static boolean isPublicApi(JavaClass type) {
        return type.getPackage().isAnnotatedWith(PublicApi.class);
    }

    private static boolean keepsAStoredName(JavaClass type) {
        return type.getMethods().isEmpty() && BRAID.contain(type.getName() + "$Snapshot");
    }
}
