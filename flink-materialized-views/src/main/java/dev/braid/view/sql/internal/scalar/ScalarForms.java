package dev.braid.view.sql.internal.scalar;

import java.util.List;

/** One or more rows of the table, so that a list of it can mix the two. */
interface ScalarForms {
    List<ScalarForm> forms();
}
