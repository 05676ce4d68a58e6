/** What end-to-end tests share: a real Kafka broker, a Flink cluster in this process, and ways to wait for them. */
@NullMarked
package dev.braid.e2e;

import org.jspecify.annotations.NullMarked;
