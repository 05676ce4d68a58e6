package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.SqlException;

/** The statements that a script cannot have, each with the nearest thing that works. */
final class StatementRefusals {
    private StatementRefusals() {}

    /** The error for a statement that starts with this word. */
    static SqlException of(Token first) {
        String instead = switch (first.upper()) {
            case "UPDATE", "DELETE" ->
                "a table changes with its topic or file, and INSERT INTO … VALUES replaces the row of a key";
            case "DROP", "ALTER", "TERMINATE" -> "a script is the whole job, so edit or remove its CREATE";
            case "PAUSE", "RESUME" -> "stop the job, and run it again with the same --checkpoints";
            case "SHOW", "LIST", "DESCRIBE" ->
                "write EXPLAIN and a name for its columns, or send the statement to the view server of --serve";
            case "PRINT" -> "declare a stream on the topic, and SELECT * from it";
            case "ASSERT" -> "a job stops when it starts if a topic or a schema that it needs is missing";
            case "RUN" -> "put the other script's statements in this one";
            case "SPOOL" -> "use --out, or redirect the command's output";
            default -> null;
        };
        return instead == null
                ? first.unexpected("CREATE, SELECT, INSERT, EXPLAIN, SET or DEFINE")
                : first.at().refuse(first.upper() + " is not supported; " + instead);
    }

    static SqlException ofConnector(Token at) {
        return at.at()
                .refuse("CREATE CONNECTOR is not supported; create it with Kafka Connect's REST API, and declare a"
                        + " stream or a table on its topic");
    }
}
