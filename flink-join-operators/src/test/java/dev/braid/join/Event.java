package dev.braid.join;

/** A mutable row, so that object reuse can overwrite one that a join has kept. */
public class Event {
    public String key;
    public String name;
    public long time;

    public Event() {}

    Event(String key, String name, long time) {
        this.key = key;
        this.name = name;
        this.time = time;
    }

    static Event pair(Event left, Event right) {
        return new Event(null, Words.pair(left == null ? null : left.name, right == null ? null : right.name), 0);
    }

    /** An arbitrary condition that two pairs in three meet, and that tells the sides apart. */
    static boolean suit(Event left, Event right) {
        return Math.floorMod(left.name.hashCode() + 2 * right.name.hashCode(), 3) != 0;
    }

    String key() {
        return key;
    }

    @Override
    public String toString() {
        return name;
    }
}
