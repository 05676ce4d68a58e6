/**
 * Compares Braid's operators with Flink's own on generated queries and inputs. {@code -Dbraid.seed=N} gives other
 * queries and inputs, and {@code -Dbraid.scripts=N} runs so many scripts for each query.
 */
package dev.braid.flinksql.differential;
