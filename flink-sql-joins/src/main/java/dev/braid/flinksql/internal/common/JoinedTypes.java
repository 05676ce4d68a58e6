package dev.braid.flinksql.internal.common;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** The types of a join's two inputs. A result has the left row's fields and then the right row's. */
public record JoinedTypes(InternalTypeInfo<RowData> left, InternalTypeInfo<RowData> right) implements Serializable {}
