package dev.braid.view.sql.internal.plan;

/** The ways in which a query has been planned. State fits only the plan that wrote it, so each way is stored format. */
enum PlanVersion {
    /** Joins run in the order in which they are written, and windows never close. */
    FIRST,
    CURRENT
}
