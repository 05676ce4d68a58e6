package dev.braid.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.braid.engine.FlinkRelease;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Braid is compiled against one Flink. This finds what it names that the Flink and the Kafka client on the class path
 * lack, even on a path that no other test takes. {@link OtherFlinksIT} runs it.
 */
class Linkage {
    private static final JavaClasses BRAID = new ClassFileImporter()
            .withImportOption(location ->
                    !location.matches(Pattern.compile(".*(test-classes|-tests\\.jar|sample-broker|test-databases).*")))
            .importPackages("dev.braid");

    /** Each of these is reached only behind a test of the version, or only from a call that Flink 2 makes. */
    private static final List<String> MISSING_FROM_1_20 = List.of(
            "HostedStateStore uses AggregatingStateDescriptor",
            "HostedStateStore uses ListStateDescriptor",
            "HostedStateStore uses MapStateDescriptor",
            "HostedStateStore uses ReducingStateDescriptor",
            "HostedStateStore uses ValueStateDescriptor",
            "KeyParts uses SetTypeInfo",
            "OperatorStates uses OperatorState.<init>",
            "OperatorStates uses OperatorState.getOperatorName",
            "OperatorStates uses OperatorState.getOperatorUid",
            "OperatorStates uses StreamGraphHasherV2.generateUserSpecifiedHash",
            "SizeLimit uses Compression",
            "SizeLimit uses MemoryRecords.withRecords",
            "StockSink uses KafkaSinkBuilder.setTransactionNamingStrategy",
            "StockSink uses TransactionNamingStrategy",
            "UnpooledIds uses KafkaWriterState.<init>",
            "UnpooledIds uses KafkaWriterState.getOwnedSubtaskId",
            "UnpooledIds uses KafkaWriterState.getPrecommittedTransactionalIds",
            "UnpooledIds uses KafkaWriterState.getTotalNumberOfOwnedSubtasks",
            "UnpooledIds uses KafkaWriterState.getTransactionOwnership",
            "UnpooledIds uses TransactionOwnership",
            // Flink 1.20 calls the deprecated form only from the default of the newer one, which these override.
            "PrintedDestination lacks createWriter",
            "TransactionalSink lacks createWriter");

    @Test
    void allThatBraidNamesIsThere() {
        Set<String> missing = new TreeSet<>();
        for (JavaClass user : BRAID) {
            user.getDirectDependenciesFromSelf().stream()
                    .map(use -> use.getTargetClass().getBaseComponentType())
                    .filter(used -> isForeign(used) && load(used) == null)
                    .forEach(used -> missing.add(shortName(user) + " uses " + shortName(used)));
            user.getAccessesFromSelf().stream()
                    .filter(access -> !links(access))
                    .forEach(access -> missing.add(
                            shortName(user) + " uses " + shortName(access.getTargetOwner()) + "." + access.getName()));
            unimplemented(user).forEach(method -> missing.add(shortName(user) + " lacks " + method.getName()));
        }

        assertThat(BRAID).hasSizeGreaterThan(1000);
        assertThat(missing).containsExactlyInAnyOrderElementsOf(FlinkRelease.IS_1_20 ? MISSING_FROM_1_20 : List.of());
    }

    /** An inherited member is named by the class of Braid's that inherits it. A missing class is reported apart. */
    private static boolean links(JavaAccess<?> access) {
        JavaClass named = access.getTargetOwner();
        Class<?> owner = isForeign(named) || named.getName().startsWith("dev.braid") ? load(named) : null;
        if (owner == null
                || access.getTarget()
                        .resolveMember()
                        .filter(own -> !isForeign(own.getOwner()))
                        .isPresent()) {
            return true;
        }
        return members(owner).anyMatch(member -> isTarget(member, access.getTarget()));
    }

    private static boolean isTarget(Member member, AccessTarget target) {
        if (!Modifier.isPublic(member.getModifiers()) && !Modifier.isProtected(member.getModifiers())) {
            return false;
        } else if (target instanceof AccessTarget.FieldAccessTarget field) {
            return member instanceof Field found
                    && found.getName().equals(field.getName())
                    && found.getType() == load(field.getRawType());
        }
        var call = (AccessTarget.CodeUnitAccessTarget) target;
        List<?> parameters =
                call.getRawParameterTypes().stream().map(Linkage::load).toList();
        if (member instanceof Constructor<?> found) {
            return call.getName().equals("<init>") && parameters.equals(List.of(found.getParameterTypes()));
        }
        return member instanceof Method found
                && found.getName().equals(call.getName())
                && found.getReturnType() == load(call.getRawReturnType())
                && parameters.equals(List.of(found.getParameterTypes()));
    }

    private static Stream<Member> members(Class<?> type) {
        Stream<Member> inherited = Stream.concat(
                        Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .flatMap(Linkage::members)
                .filter(member -> !(member instanceof Constructor<?>));
        return Stream.concat(
                Stream.of(type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors())
                        .flatMap(Arrays::stream),
                inherited);
    }

    private static Stream<Method> unimplemented(JavaClass user) {
        Class<?> type = load(user);
        if (type == null || Modifier.isAbstract(type.getModifiers())) {
            return Stream.empty();
        }
        try {
            return Stream.of(type.getMethods()).filter(method -> Modifier.isAbstract(method.getModifiers()));
        } catch (NoClassDefFoundError reportedAsAUse) {
            return Stream.empty();
        }
    }

    private static boolean isForeign(JavaClass type) {
        return type.getName().matches("org\\.(apache\\.(flink|kafka|commons)|rocksdb)\\..*");
    }

    private static Class<?> load(JavaClass type) {
        try {
            return type.isPrimitive() || type.isArray()
                    ? type.reflect()
                    : Class.forName(type.getName(), false, Linkage.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError | RuntimeException absent) {
            return null;
        }
    }

    private static String shortName(JavaClass type) {
        return type.getName().replaceAll(".*\\.|\\$.*", "");
    }
}
