package dev.braid.engine.types;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Unsigned integers in seven bits a byte, lowest first. Signed ones go through {@link #zigzag}. */
public final class Varints {
    private Varints() {}

    public static long zigzag(long signed) {
        return (signed << 1) ^ (signed >> 63);
    }

    public static long unzigzag(long unsigned) {
        return (unsigned >>> 1) ^ -(unsigned & 1);
    }

    public static int size(long value) {
        return (63 - Long.numberOfLeadingZeros(value | 1)) / 7 + 1;
    }

    /** Returns the position after the value. */
    public static int write(long value, byte[] target, int position) {
        int at = position;
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            target[at++] = (byte) (rest | 0x80);
        }
        target[at] = (byte) rest;
        return at + 1;
    }

    /** Returns the position after the value. */
    public static int skip(byte[] source, int position) {
        int at = position;
        while (source[at] < 0) {
            at++;
        }
        return at + 1;
    }

    public static long read(byte[] source, int position) {
        if (source[position] >= 0) {
            return source[position];
        }
        long value = 0;
        for (int at = position, shift = 0; ; at++, shift += 7) {
            value |= (source[at] & 0x7FL) << shift;
            if (source[at] >= 0) {
                return value;
            }
        }
    }

    public static void write(long value, DataOutput out) throws IOException {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.writeByte((int) (rest | 0x80));
        }
        out.writeByte((int) rest);
    }

    public static long read(DataInput in) throws IOException {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.readByte();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    /** Writes an array after its length. */
    public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
        write(bytes.length, out);
        out.write(bytes);
    }

    public static byte[] readBytes(DataInput in) throws IOException {
        byte[] bytes = new byte[(int) read(in)];
        in.readFully(bytes);
        return bytes;
    }
}
