package dev.braid.view.server.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;

/** Gathers a request's body as it comes, and holds no thread in between. It calls one of its two consumers, once. */
final class BodyReader {
    private final Request request;
    private final Allowance allowance;
    private final Consumer<String> whole;
    private final Consumer<Refusal> refused;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream(256);

    BodyReader(Request request, Allowance allowance, Consumer<String> whole, Consumer<Refusal> refused) {
        this.request = request;
        this.allowance = allowance;
        this.whole = whole;
        this.refused = refused;
    }

    void read() {
        try {
            if (!takeWhatHasCome()) {
                request.demand(this::resume);
                return;
            }
        } catch (Refusal refusal) {
            refused.accept(refusal);
            return;
        }
        whole.accept(body.toString(UTF_8));
    }

    /** A query may block, which Jetty's own call must not. */
    private void resume() {
        try {
            request.getContext().execute(this::read);
        } catch (RejectedExecutionException stopping) {
            refused.accept(Refusal.shuttingDown());
        }
    }

    /** Returns whether that is all. */
    private boolean takeWhatHasCome() {
        for (Content.Chunk budget = request.read(); budget != null; budget = request.read()) {
            try {
                if (Content.Chunk.isFailure(budget)) {
                    throw incomplete();
                }
                int size = body.size() + budget.remaining();
                if (size > Endpoints.LARGEST_REQUEST) {
                    throw Endpoints.tooLarge();
                }
                allowance.receive(size);
                body.writeBytes(BufferUtil.toArray(budget.getByteBuffer()));
                if (budget.isLast()) {
                    return true;
                }
            } finally {
                budget.release();
            }
        }
        if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - request.getHeadersNanoTime()) > Listener.IDLE_MILLIS) {
            throw incomplete();
        }
        return false;
    }

    private static Refusal incomplete() {
        return new Refusal(
                Code.INCOMPLETE, "the whole request must arrive within " + Listener.IDLE_MILLIS / 1000 + " seconds");
    }
}
