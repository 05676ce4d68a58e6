package dev.braid.join.internal.host;

import dev.braid.engine.keys.Key;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.join.TableChange;
import dev.braid.join.VersionedRows;
import dev.braid.join.internal.enrich.Versions;
import dev.braid.table.spi.KeyedChange;
import java.io.IOException;
import java.util.Objects;
import java.util.OptionalLong;

/** {@link Versions} under the current key. */
final class HostedVersions<V> implements VersionedRows<V> {
    private final HostedInput<?> input;
    private final HostedFunction<?, ?, ?, ?> hosted;
    private final Versions<V> versions;

    HostedVersions(HostedInput<?> input, Versions<V> versions) {
        this.input = input;
        this.hosted = input.runtime.hosted;
        this.versions = versions;
        input.runtime.tables.add(versions::prune);
    }

    @Override
    public void put(V row, long time) throws IOException {
        add(KeyedChange.of(hosted.key(), Objects.requireNonNull(row, "row")), time);
    }

    @Override
    public void delete(long time) throws IOException {
        add(KeyedChange.of(hosted.key(), null), time);
    }

    @Override
    public void apply(TableChange<V> change) throws IOException {
        var received = (TableInput.Received<V>) change;
        add(received.change(), received.time());
    }

    private void add(KeyedChange<V> change, long time) throws IOException {
        versions.add(change, time, input.closedTime());
    }

    @Override
    public Found<V> asOf(long time) throws IOException {
        Key key = hosted.call().key;
        return key.isNull() ? Found.none(Miss.NULL_KEY) : versions.asOf(key, time);
    }

    @Override
    public OptionalLong unknownUntil(long time) throws IOException {
        return versions.unknownUntil(hosted.key(), time);
    }
}
