package dev.braid.engine.operator;

import dev.braid.engine.EngineOptions;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.memory.Mail;
import dev.braid.engine.memory.Pool;
import dev.braid.engine.memory.SlotBudget;
import dev.braid.engine.state.PageCache;
import dev.braid.engine.state.Spill;
import dev.braid.engine.state.Storage;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;

/** Sets a subtask's storage up, on Flink's backend and the slot's budget. */
final class OperatorStorage {
    /** On the heap backend a miss is cheap, and the state itself needs the heap. */
    private static final long MOST_CACHE_BESIDE_HEAP_STATE = 64L << 20;

    private OperatorStorage() {}

    /** For an operator's constructor, which may throw nothing checked. */
    static SlotBudget joinBudget(Environment environment, StreamConfig operator) {
        try {
            return new SlotBudget(environment, operator);
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
            throw new AssertionError(e);
        }
    }

    static Storage open(
            KeyedStateBackend<Key> backend,
            Environment environment,
            SlotBudget budget,
            MailboxExecutor mailbox,
            OperatorSpec<?> spec)
            throws Exception {
        if (backend instanceof BatchExecutionKeyedStateBackend<?>) {
            throw OperatorBuilder.batchRefusal(spec.uid());
        }
        budget.requireRoom();
        boolean onHeap = backend instanceof HeapKeyedStateBackend<?>;
        boolean capped = onHeap && !budget.settings().contains(EngineOptions.CACHE_SIZE);
        Mail mail = Mail.to(mailbox);
        KeyGroups groups = new KeyGroups(
                ((CheckpointableKeyedStateBackend<Key>) backend).getKeyGroupRange(),
                environment.getTaskInfo().getMaxNumberOfParallelSubtasks());
        PageCache cache = new PageCache(
                budget.heap(),
                capped ? MOST_CACHE_BESIDE_HEAP_STATE : Long.MAX_VALUE,
                mail,
                Math.toIntExact(budget.settings().get(EngineOptions.PAGE_SIZE).getBytes()),
                new Spill(budget.directory().toPath(), onHeap ? new Pool(0) : budget.disk(), mail));
        try {
            return new Storage(backend, groups, cache, budget.managed(), spec.signature(), spec.uid());
        } catch (Exception e) {
            IOUtils.closeQuietly(cache);
            throw e;
        }
    }
}
