/** What users meet in every module: arithmetic on times, and how a job says that it has stopped. */
@PublicApi
@NullMarked
package dev.braid.common;

import org.jspecify.annotations.NullMarked;
