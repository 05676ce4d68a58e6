package dev.braid.join.search;

/** A fact. Its group and its value may be null. */
public record Ask(int id, Integer group, Long value) {}
