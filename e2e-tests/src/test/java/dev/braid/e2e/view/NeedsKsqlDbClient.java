package dev.braid.e2e.view;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Marks a long test that uses {@link KsqlDbClient}. It runs only where that is installed, as {@code .ci/run} does. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("long")
@EnabledIfEnvironmentVariable(named = KsqlDbClient.FOLDER, matches = ".+")
public @interface NeedsKsqlDbClient {}
