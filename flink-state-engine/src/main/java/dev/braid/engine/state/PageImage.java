package dev.braid.engine.state;

/**
 * A page with the figures that are stored beside it. The last three are a root's, and zero elsewhere.
 *
 * @param accountedBytes what the counters hold for this page; a migration changes the page but not them
 * @param accountedToHead the part of that which they hold for the paged state of heads
 */
record PageImage(Page page, int accountedBytes, int accountedToHead, long size, long counter, long tag) {}
