package dev.braid.connect.kafka.spi;

import dev.braid.connect.kafka.RecordDecoder;

/** A decoder whose rows get steps and no times. Its topics must be whole, and none of its records can be set aside. */
public interface StepDecoder<T> extends RecordDecoder<T> {}
