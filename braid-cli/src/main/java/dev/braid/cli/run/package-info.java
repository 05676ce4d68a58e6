/** What any subcommand needs to run a job: a Flink, checkpoints, a place for results and the terminal. */
@NullMarked
package dev.braid.cli.run;

import org.jspecify.annotations.NullMarked;
