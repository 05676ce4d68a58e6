package dev.braid.view.server.internal;

/** Why a request gets no answer, or no more of one. The message is for the client. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The numbers are ksqlDB's where it has one: an HTTP status, and two more digits. */
    public enum Code {
        BAD_REQUEST(40000),
        BAD_STATEMENT(40001),
        QUERY_ELSEWHERE(40002),
        TOO_MANY_SUBSCRIBERS(40003),
        UNAUTHORIZED(40100),
        FORBIDDEN(40300),
        NOT_FOUND(40400),
        WRONG_METHOD(40500),
        NOT_ACCEPTABLE(40600),
        INCOMPLETE(40800),
        TOO_LARGE(41300),
        TOO_BUSY(42900),
        TOO_SLOW(42901),
        SERVER_ERROR(50000),
        STEP_NOT_REACHED(50301),
        NOT_READY(50302),
        SHUTTING_DOWN(50303);

        private final int number;

        Code(int number) {
            this.number = number;
        }

        public int number() {
            return number;
        }

        public int status() {
            return number / 100;
        }
    }

    private final Code code;

    public Refusal(Code code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    /** For a fault at this place in the SQL. */
    public static Refusal at(int line, int column, String problem) {
        return new Refusal(Code.BAD_STATEMENT, "line " + line + ", column " + column + ": " + problem);
    }

    public static Refusal shuttingDown() {
        return new Refusal(Code.SHUTTING_DOWN, "the view server is shutting down");
    }

    public Code code() {
        return code;
    }
}
