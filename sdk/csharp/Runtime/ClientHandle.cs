using System;
using System.Runtime.InteropServices;

namespace Tumble
{
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.tumble_destroy(handle);
            return true;
        }
    }
}
