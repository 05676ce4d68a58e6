package dev.braid.view.internal;

/** A value of one of the types that an operator stores. The slot says which, and is part of the stored format. */
record Cell(int slot, Object value) {
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller knows the slot from the entry's id.
    <V> V get() {
        return (V) value;
    }
}
