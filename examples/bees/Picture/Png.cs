using System;
using System.Buffers.Binary;
using System.IO;
using System.IO.Compression;
using System.Text;

namespace Bees.Picture
{
    /// <summary>Writes PNG files of 8-bit RGB.</summary>
    internal static class Png
    {
        public static void Write(Canvas canvas, Stream file)
        {
            const byte BitsPerChannel = 8, TrueColour = 2;
            var header = new byte[13];
            BinaryPrimitives.WriteInt32BigEndian(header, canvas.Width);
            BinaryPrimitives.WriteInt32BigEndian(header.AsSpan(4), canvas.Height);
            (header[8], header[9]) = (BitsPerChannel, TrueColour);

            file.Write(new byte[] { 0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A });
            WriteChunk(file, "IHDR", header);
            WriteChunk(file, "IDAT", Zlib(Scanlines(canvas)));
            WriteChunk(file, "IEND", Array.Empty<byte>());
        }

        /// <summary>Each row of pixels, after a zero that says it is not filtered.</summary>
        private static byte[] Scanlines(Canvas canvas)
        {
            var bytes = new byte[canvas.Height * (1 + (3 * canvas.Width))];
            for (int y = 0, next = 1; y < canvas.Height; y++, next++)
            {
                for (int x = 0; x < canvas.Width; x++, next += 3)
                {
                    uint colour = canvas[x, y];
                    (bytes[next], bytes[next + 1], bytes[next + 2]) = ((byte)(colour >> 16), (byte)(colour >> 8), (byte)colour);
                }
            }

            return bytes;
        }

        private static byte[] Zlib(byte[] data)
        {
            using var packed = new MemoryStream();
            packed.Write(new byte[] { 0x78, 0x9C });
            using (var deflate = new DeflateStream(packed, CompressionLevel.Optimal, leaveOpen: true))
            {
                deflate.Write(data);
            }

            WriteNumber(packed, Adler32(data));
            return packed.ToArray();
        }

        private static void WriteChunk(Stream file, string type, byte[] data)
        {
            byte[] name = Encoding.ASCII.GetBytes(type);
            WriteNumber(file, (uint)data.Length);
            file.Write(name);
            file.Write(data);
            WriteNumber(file, ~Crc32(data, Crc32(name, uint.MaxValue)));
        }

        private static void WriteNumber(Stream stream, uint number)
        {
            Span<byte> bytes = stackalloc byte[sizeof(uint)];
            BinaryPrimitives.WriteUInt32BigEndian(bytes, number);
            stream.Write(bytes);
        }

        private static uint Adler32(byte[] data)
        {
            const uint Modulus = 65521;
            uint low = 1, high = 0;
            foreach (byte next in data)
            {
                low = (low + next) % Modulus;
                high = (high + low) % Modulus;
            }

            return (high << 16) | low;
        }

        private static uint Crc32(byte[] data, uint crc)
        {
            foreach (byte next in data)
            {
                crc ^= next;
                for (int bit = 0; bit < 8; bit++)
                {
                    crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
                }
            }

            return crc;
        }
    }
}
