package dev.braid.view.sql.internal.code;

/** The functions that a program has registered for its script. */
public final class UserFunctions {
    public static final UserFunctions NONE = new UserFunctions();

    private UserFunctions() {}
}
