#!/usr/bin/env node
import '../dist/harness.js';
