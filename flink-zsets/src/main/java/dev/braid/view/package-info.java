/**
 * Views: results that move from one correct state to the next, so that they never show half a transaction.
 *
 * <p>Start with {@link dev.braid.view.step.StepClock}, which cuts a job's inputs into steps of whole transactions. Then
 * make a {@link dev.braid.view.ZStream} of each input, and join, group and aggregate those.
 */
@PublicApi
@NullMarked
package dev.braid.view;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;
