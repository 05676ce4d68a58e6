package dev.braid.engine.keys;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a class of Braid's own whose equal values have several forms, and names what makes them canonical. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface KeyedAs {
    /** It has a public constructor without arguments. */
    Class<? extends KeyPart> value();
}
