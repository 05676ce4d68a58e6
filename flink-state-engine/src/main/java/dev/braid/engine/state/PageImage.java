package dev.braid.engine.state;

/**
 * A page with the figures that are stored beside it. The last three are a root's, and zero elsewhere.
 *
 * @param accountedBytes what the counters counts for this page; a migration changes the page but not the counters
 * @param accountedToHead the part of that which it counts for the paged state of heads
 */
record PageImage(Page page, int accountedBytes, int accountedToHead, long size, long counter, long tag) {}
