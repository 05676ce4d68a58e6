package dev.braid.e2e.matrix;

import static dev.braid.e2e.matrix.Input.ACCOUNTS;
import static dev.braid.e2e.matrix.Input.CUSTOMERS;

import dev.braid.e2e.matrix.Topics.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Makes rows that are stamped near the clock and a little out of order, and remembers them.
 *
 * <p>A lookup's answer depends on which of its inputs is read first. So the customers come in groups, and orders look
 * up a group only when its last change is long past. Temporal and table joins use every group at all times.
 */
final class Traffic {
    private static final int DISORDER_MILLIS = 1_500;
    private static final int STREAM_KEYS = 12;
    private static final int GROUP_SIZE = 6;
    private static final int TABLE_KEYS = GROUP_SIZE * Group.values().length;
    private static final List<Integer> ALL_PARTITIONS = List.of(0, 1, 2);

    /** Of two subtasks, one then reads nothing but the quiet partition and the empty one. */
    private static final List<Integer> ALL_BUT_ONE = List.of(0, 2);

    enum Group {
        NEVER_CHANGED,
        CHANGED_BEFORE_THE_RESTART,
        CHANGED_AFTER_THE_RESTART,
        ALWAYS_CHANGING;

        int key(int member) {
            return ordinal() * GROUP_SIZE + member;
        }
    }

    private final Topics topics;
    private final Random random = new Random(14);
    private final List<Write> writes = new ArrayList<>();
    private final Map<String, Write> latest = new HashMap<>();
    private final List<Group> lookedUp = new ArrayList<>(List.of(Group.NEVER_CHANGED));
    private List<Integer> busy = ALL_PARTITIONS;

    Traffic(Topics topics) {
        this.topics = topics;
    }

    List<Write> writes() {
        return List.copyOf(writes);
    }

    /** Writes what the tables hold at first, which is older than every order. Each group lacks one key. */
    void load() throws Exception {
        int[] keys = IntStream.range(0, TABLE_KEYS)
                .filter(key -> key % GROUP_SIZE != 1)
                .toArray();
        long time = System.currentTimeMillis() - 2 * DISORDER_MILLIS;
        for (Input table : List.of(CUSTOMERS, ACCOUNTS)) {
            for (int key : keys) {
                boolean last = table == ACCOUNTS && key == keys[keys.length - 1];
                send(
                        new Write(table, item("c" + key), time, false),
                        last ? Operation.LAST_OF_SNAPSHOT : Operation.SNAPSHOT,
                        key);
            }
        }
        topics.flush();
    }

    /** One row for each stream, and now and then a change to each table. */
    void round() throws Exception {
        for (Input stream : List.of(Input.ORDERS, Input.PAYMENTS)) {
            Write write = new Write(stream, item("s" + random.nextInt(STREAM_KEYS)), stamp(), false);
            writes.add(write);
            topics.send(
                    write, Operation.CREATE, busy.get(random.nextInt(busy.size())), random.nextInt(Topics.PRODUCERS));
        }
        int customer = Group.ALWAYS_CHANGING.key(random.nextInt(GROUP_SIZE));
        if (busy.contains(customer % Topics.PARTITIONS)) {
            change(CUSTOMERS, customer, random.nextInt(4) == 0);
        }
        int account = random.nextInt(TABLE_KEYS);
        if (busy.contains(account % Topics.PARTITIONS)) {
            change(ACCOUNTS, account, random.nextInt(4) == 0);
        }
        topics.flush();
    }

    /** Deletes the group's first customer, creates the one that it lacks, and updates the others. */
    void change(Group group) throws Exception {
        for (int member = 0; member < GROUP_SIZE; member++) {
            change(CUSTOMERS, group.key(member), member == 0);
        }
        topics.flush();
    }

    void lookUp(Group group) {
        lookedUp.add(group);
    }

    /** Whether one partition of each topic gets no rows from now on. */
    void quietPartition(boolean quiet) {
        busy = quiet ? ALL_BUT_ONE : ALL_PARTITIONS;
    }

    private void change(Input table, int key, boolean deletes) {
        Write before = latest.get(table + "c" + key);
        boolean exists = before != null && !before.deletes();
        long time = before == null ? stamp() : Math.max(stamp(), before.time() + 1);
        Operation operation = !exists ? Operation.CREATE : deletes ? Operation.DELETE : Operation.UPDATE;
        send(new Write(table, item("c" + key), time, operation == Operation.DELETE), operation, key);
    }

    /** A key has one partition and one producer, which keeps its changes in order. */
    private void send(Write write, Operation operation, int key) {
        writes.add(write);
        latest.put(write.input() + write.item().k(), write);
        topics.send(write, operation, key % Topics.PARTITIONS, key / Topics.PARTITIONS % Topics.PRODUCERS);
    }

    /** Half of the owners are among the customers that keep changing. */
    private Item item(String key) {
        int owner = random.nextBoolean()
                ? Group.ALWAYS_CHANGING.key(random.nextInt(GROUP_SIZE))
                : random.nextInt(TABLE_KEYS);
        int code = lookedUp.get(random.nextInt(lookedUp.size())).key(random.nextInt(GROUP_SIZE));
        return new Item(writes.size() + 1, key, "c" + owner, "c" + code);
    }

    private long stamp() {
        return System.currentTimeMillis() - random.nextInt(DISORDER_MILLIS);
    }
}
