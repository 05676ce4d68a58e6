/**
 * Lets one of Braid's operators take over the state of a stock operator, which is one of Flink's own. The client gives
 * the savepoint a second metadata file, in which a note stands for the stock keyed state. Each subtask that is restored
 * with the note reads its keys from the savepoint's own files, before any row.
 */
@ModuleApi
@NullMarked
package dev.braid.engine.takeover;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;
