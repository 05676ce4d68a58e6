package dev.braid.examples;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.braid.common.PublicApi;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The layers, over every module that the command is built from. */
class ArchitectureTest {
    private static final JavaClasses BRAID = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.braid");

    @Test
    void seesTheModules() {
        for (String module : List.of("ttl", "join", "connect", "examples")) {
            assertThat(BRAID.containPackage("dev.braid." + module)).as(module).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ttl, ttl",
        "table, table ttl",
        "join, join table ttl",
        "connect, connect table ttl",
        "view, view join connect table ttl"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        mayUseOnly("dev.braid.", module, allowed);
    }

    @ParameterizedTest
    @CsvSource({"types, types", "keys, keys types", "pages, pages keys types", "rows, rows pages keys types"})
    void aLayerOfTheEngineUsesOnlyThoseBelowIt(String layer, String allowed) {
        noClasses()
                .that()
                .resideInAPackage("dev.braid.ttl.internal." + layer)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.braid.ttl.internal.*")
                        .and(DescribedPredicate.not(packages("dev.braid.ttl.internal.", allowed))))
                .check(BRAID);
    }

    @Test
    void aJobThatOnlyJoinsNeedsNothingButFlink() {
        noClasses()
                .that(packages("dev.braid.", "ttl table join"))
                .should()
                .dependOnClassesThat(DescribedPredicate.not(resideInAnyPackage(
                                "dev.braid..", "java..", "org.apache.flink..", "org.jspecify..", "org.slf4j..", ""))
                        .or(resideInAnyPackage("org.apache.flink.table..", "org.apache.flink.connector..")))
                .check(BRAID);
    }

    @Test
    void aLibrarysPackageIsMarkedAsApiUnlessItIsInternal() {
        BRAID.stream()
                .map(JavaClass::getPackage)
                .distinct()
                .filter(each -> !each.getName().matches(".*\\.(examples|testing).*"))
                .forEach(each -> assertThat(each.isAnnotatedWith(PublicApi.class))
                        .as(each.getName())
                        .isEqualTo(!each.getName().contains(".internal")));
    }

    @Test
    void templateJobsUseOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage("dev.braid.examples")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.braid..internal..")
                .check(BRAID);
    }

    /** Any release of Flink may change these classes. The command is let off: it starts and watches a cluster. */
    @Test
    void onlyInternalPackagesTouchFlinksRuntime() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.braid..internal..", "dev.braid.examples.command..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.flink.runtime..", "org.apache.flink.streaming..")
                        .and(CanBeAnnotated.Predicates.annotatedWith(Internal.class)))
                .check(BRAID);
    }

    private static void mayUseOnly(String parent, String user, String allowed) {
        noClasses()
                .that(packages(parent, user))
                .should()
                .dependOnClassesThat(
                        resideInAPackage(parent + ".").and(DescribedPredicate.not(packages(parent, allowed))))
                .allowEmptyShould(true)
                .check(BRAID);
    }

    private static DescribedPredicate<JavaClass> packages(String parent, String names) {
        List<String> patterns = new ArrayList<>();
        for (String name : names.split(" ")) {
            patterns.add(parent + name + "..");
        }
        return resideInAnyPackage(patterns.toArray(String[]::new));
    }
}
