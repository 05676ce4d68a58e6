package dev.braid.view.sql.internal.plan.model;

/** The ways in which a query has been planned. State fits only the plan that wrote it, so each way is stored format. */
public enum PlanVersion {
    /** Joins run as they are written, a subquery is computed whatever guards it, and windows never close. */
    FIRST,
    CURRENT
}
